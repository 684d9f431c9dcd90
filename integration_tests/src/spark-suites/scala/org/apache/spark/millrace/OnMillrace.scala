package org.apache.spark.millrace

import io.millrace.spark.UcxShuffleManager
import org.apache.spark.{SparkConf, SparkContext, SparkFunSuite}
import org.scalactic.source.Position
import org.scalatest.{Args, Status, Tag}

/** Fails each test of a suite that did not run on Millrace, or whose remote bytes missed UCX. */
trait OnMillrace extends SparkFunSuite {

  /** The settings of spark-suites.options, for a suite whose own ignore system properties. */
  protected def settings: Seq[(String, String)] = new SparkConf().getAll.toSeq

  /** Adds a last test, so that a suite cannot pass without ever taking the path it is here for. */
  protected def finallyHasRead(where: String)(bytes: Bytes => Long): Unit =
    super.test(s"Millrace read blocks $where") {
      info(Witness.bytes.toString)
      assert(bytes(Witness.bytes) > 0)
    }

  override protected def excluded: Seq[String] = Exclusions.of(getClass)

  // Here and not in a test, so that it also fails a run of a few tests.
  override def run(testName: Option[String], args: Args): Status = {
    val unknown = excluded.filterNot(name => testNames(s"$name (excluded)"))
    require(unknown.isEmpty, s"Excluded, but no test of $suiteName: ${unknown.mkString("; ")}")
    super.run(testName, args)
  }

  override protected def test(name: String, tags: Tag*)(body: => Any)(implicit
      position: Position
  ): Unit = super.test(name, tags: _*) {
    val (contextsBefore, bytesBefore) = (Witness.managers.size, Witness.bytes)
    body
    val stillActive = SparkContext.getActive.map(_.env.shuffleManager.getClass)
    val managers = (Witness.managers.drop(contextsBefore) ++ stillActive).toSet
    assert(managers == Set(classOf[UcxShuffleManager]), "are the test's shuffle managers")
    val read = Witness.bytes - bytesBefore
    assert(read.netty == 0 && read.ucx >= read.remote, read)
  }
}
