package io.millrace.it

import java.nio.file.Files

import scala.util.Random

import io.millrace.it.support._
import org.apache.spark.deploy.SparkInternals

/** Damage to one of three blocks is blamed on that block, and never passes for its end. */
class DecodingSuite extends SparkSuite {
  private val seed = sys.props.get("seed").fold(20240611L)(_.toLong)

  private def numbers(rows: List[Any]): Seq[Int] =
    rows.map(row => Shuffle.checked(row.asInstanceOf[(Int, Array[Byte])]))

  for (encrypted <- Seq(false, true))
    test(
      s"with a shared decoder, a flipped bit is harmless or fails its block: encrypted $encrypted"
    ) {
      val cluster = fresh(
        Cluster.local(
          "spark.io.compression.lz4.blockSize" -> "1k",
          "spark.io.encryption.enabled" -> encrypted.toString
        )
      )
      val shuffle = new Shuffle(cluster, Nil, maps = 3, rowsPerBlock = 3).write()
      val file = shuffle.dataFile(1)
      val size = Files.size(file).toInt
      val random = new Random(seed)
      val headers = (0 until 21) ++ (size - 21 until size)
      val flips = headers.flatMap(at => (0 until 8).map((at, _))) ++
        Seq.fill(300)((random.nextInt(size), random.nextInt(8)))

      val failed = flips.count { case (position, bit) =>
        Damage.flip(file, position.toLong, 1 << bit)
        val outcome = SparkInternals.read(shuffle.dependency, 0)
        Damage.flip(file, position.toLong, 1 << bit)
        withClue(s"seed $seed, bit $bit of byte $position: ") {
          outcome.fold(
            failure => assert(failure.mapIndex == 1 && failure.message.contains("DISK_ISSUE")),
            rows => assert(numbers(rows) == shuffle.expected)
          )
        }
        outcome.isLeft
      }
      // Only a frame's hint at its largest size may change without harm.
      assert(failed > flips.size * 9 / 10)
    }

  Seq("lz4", "zstd", "snappy", "lzf", "none").foreach { codec =>
    test(s"a short file is detected wherever it is cut, with codec $codec") {
      val setting =
        if (codec == "none") "spark.shuffle.compress" -> "false"
        else "spark.io.compression.codec" -> codec
      val cluster = fresh(Cluster.local(setting))
      val shuffle = new Shuffle(cluster, Nil, maps = 3, rowsPerBlock = 3).write()
      val file = shuffle.dataFile(1)
      assert(SparkInternals.read(shuffle.dependency, 0).map(numbers) == Right(shuffle.expected))
      ((Files.size(file) - 1 to 0L by -97L) :+ 0L).foreach { length =>
        Damage.cut(file, length)
        val outcome = SparkInternals.read(shuffle.dependency, 0)
        assert(outcome.left.map(_.mapIndex).map(_.size) == Left(1), s"cut to $length bytes")
      }
    }
  }

  test("a record that runs past its block's end takes nothing from the next block") {
    val Seq(ours, stock) = Seq(Nil, Seq(Cluster.Stock)).map { manager =>
      val cluster = fresh(Cluster.local(manager :+ ("spark.shuffle.compress" -> "false"): _*))
      val shuffle = new Shuffle(cluster, Nil, maps = 3, rowsPerBlock = 1).write()
      val file = shuffle.dataFile(1)
      // The byte before the row's 1,024 is the high part of their count.
      Damage.flip(file, Files.size(file) - 1025, 1)
      SparkInternals.read(shuffle.dependency, 0).map(numbers)
    }
    // Without a codec nothing marks this as damage, and Kryo drops the row.
    assert(ours == Right(Seq(0, 2)) && ours == stock)
  }
}
