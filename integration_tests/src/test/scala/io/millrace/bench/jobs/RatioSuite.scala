package io.millrace.bench.jobs

import scala.collection.JavaConverters._

import org.scalatest.funsuite.AnyFunSuite

class RatioSuite extends AnyFunSuite {
  private def ratio(baseline: Double*)(seconds: Double*) =
    Ratio.of(baseline.map(Double.box).asJava, seconds.map(Double.box).asJava)

  test("a change in the machine's speed between rounds does not widen the interval") {
    val paired = ratio(2, 20, 6)(1, 10, 3)
    assert(Seq(paired.low, paired.mean, paired.high).forall(each => (each - 2).abs < 1e-9))
  }

  test("the interval is Student's, on the logarithms") {
    val spread = ratio(1, 2, 4)(1, 1, 1)
    val factor = math.pow(2, 4.3027 / math.sqrt(3))
    assert((spread.mean - 2).abs < 1e-9)
    assert((spread.low - 2 / factor).abs < 1e-3 && (spread.high - 2 * factor).abs < 1e-3)
  }

  test("one round has no interval") {
    val single = ratio(3)(2)
    assert((single.mean - 1.5).abs < 1e-9 && single.low.isNaN && single.high.isNaN)
  }
}
