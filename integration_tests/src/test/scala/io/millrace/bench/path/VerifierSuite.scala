package io.millrace.bench.path

import java.io.IOException
import java.nio.ByteBuffer
import java.nio.file.Files

import org.scalatest.funsuite.AnyFunSuite

class VerifierSuite extends AnyFunSuite {
  private val size = 100

  /** The second partition's task, and its blocks as they lie in the files. */
  private val (task, blocks) = {
    val directory = Files.createTempDirectory("millrace-verifier-")
    val shuffle = Shuffle.write(directory, 7, new Shape(size, 3, 2))
    val files = (0L to 2L).map(map => Files.readAllBytes(shuffle.files.dataFile(7, map)))
    shuffle.delete()
    Files.delete(directory)
    (shuffle.task(1), files.map(_.drop(size)))
  }
  private val whole = blocks.indices.zip(blocks)

  private def verify(pieces: Seq[(Int, Array[Byte])]): Unit = {
    val verifier = new Verifier(task)
    pieces.foreach { case (block, bytes) => verifier.accept(block, ByteBuffer.wrap(bytes)) }
    verifier.finish()
  }

  private def complaint(pieces: Seq[(Int, Array[Byte])]): String =
    intercept[IOException](verify(pieces)).getMessage

  test("accepts the right blocks in any order and in pieces") {
    verify(whole.reverse.flatMap { case (block, bytes) => bytes.grouped(33).map(block -> _) })
  }

  test("catches one wrong bit in any byte of any block") {
    for ((block, bytes) <- whole; at <- 0 until size) {
      val wrong = whole.updated(block, block -> bytes.updated(at, (bytes(at) ^ 1).toByte))
      assert(complaint(wrong) == s"Block shuffle_7_${block}_1 has a wrong byte.")
    }
  }

  test("catches a block that is another's, short, missing or repeated") {
    assert(complaint(whole.updated(0, 0 -> blocks(1))).endsWith("7_0_1 has a wrong byte."))
    assert(complaint(whole.updated(2, 2 -> blocks(2).init)).endsWith("has 99 bytes, not 100."))
    assert(complaint(whole.init).endsWith("7_2_1 never arrived."))
    assert(complaint(whole :+ whole.head).endsWith("7_0_1 arrived twice."))
  }
}
