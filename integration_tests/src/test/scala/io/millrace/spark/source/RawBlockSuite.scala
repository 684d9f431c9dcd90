package io.millrace.spark.source

import java.io.ByteArrayInputStream
import java.util.zip.CRC32

import io.millrace.wire.BlockId
import org.apache.spark.SparkStreams
import org.scalatest.funsuite.AnyFunSuite

/** Spark's fetcher tells a block's length only by a metric, which another Spark may not do. */
class RawBlockSuite extends AnyFunSuite {
  private def read(length: Long): Seq[Boolean] = {
    val block = new Block(null, new BlockId(0, 0, 0, 1), 0, 100, false)
    val stream = new ByteArrayInputStream(new Array[Byte](100))
    val task = new ReadTask(SparkStreams.newTask(), null, null, null)
    val source = new RawBlock(block, new RawFetcher.Fetched(block.sparkId, length, stream), task)
    Seq.fill(2)(source.next(new SliceCursor(new CRC32)))
  }

  test("a block of the right length is read")(assert(read(100) == Seq(true, false)))

  Seq(0L, 99L, 101L).foreach { length =>
    test(s"a block of 100 bytes that is said to have $length is a fetch failure") {
      assert(intercept[Exception](read(length)).getClass.getSimpleName == "FetchFailedException")
    }
  }
}
