package io.millrace.it

import java.io.{ByteArrayInputStream, EOFException, IOException}
import java.lang.management.ManagementFactory
import java.lang.ref.WeakReference
import java.util.Arrays
import java.util.concurrent.{CompletableFuture, CountDownLatch, TimeUnit}

import scala.util.Random

import com.sun.management.ThreadMXBean
import io.millrace.columns.FirstByte
import io.millrace.it.support.Patience
import io.millrace.spark.codec.{Encryption, FrameCodecs}
import io.millrace.spark.decode.Decoding
import io.millrace.spark.write.Encoding
import org.apache.spark.{SparkConf, SparkStreams}
import org.apache.spark.io.CompressionCodec
import org.scalatest.funsuite.AnyFunSuite

/** The encoder and the decoder that serve all of a task's blocks, against Spark's own streams. */
class CodecsSuite extends AnyFunSuite {
  private val random = new Random(sys.props.get("millrace.seed").fold(1L)(_.toLong))
  private val threads = ManagementFactory.getThreadMXBean.asInstanceOf[ThreadMXBean]

  private val Decompressors = Seq(
    "lz4" -> "Lz4Decompressor",
    "zstd" -> "ZstdDecompressor",
    "snappy" -> "SnappyDecompressor",
    "lzf" -> "LzfDecompressor",
    "none" -> "CodecDecompressor"
  )

  /** Around the sizes of a cipher's block, of each codec's frames, and of the buffers. */
  private val samples = for {
    edge <- Seq(2, 16, 512, 32 << 10, 65535, 128 << 10, 600000)
    size <- edge - 1 to edge + 1
    alphabet <- Seq(1, 4, 256)
  } yield bytes(size, alphabet)

  private def bytes(size: Int, alphabet: Int = 4): Array[Byte] =
    Array.fill(size)(random.nextInt(alphabet).toByte)

  private def assertSame(got: Option[Array[Byte]], wanted: Array[Byte]): Unit =
    if (!got.exists(Arrays.equals(_, wanted)))
      fail(s"${wanted.length} bytes came back as ${got.map(_.length)}, or changed")

  private def using[R <: AutoCloseable](resource: R)(code: R => Any): Unit =
    try code(resource)
    finally resource.close()

  for ((codec, decompressor) <- Decompressors; encrypted <- Seq(false, true)) {
    val name = s"codec $codec, encrypted $encrypted"
    def streams() = new SparkStreams(codec, encrypted)

    test(s"Spark reads each block of one encoder, also after spills: $name") {
      val spark = streams()
      using(new Encoding(spark)) { encoding =>
        samples.foreach(plain => assertSame(Some(spark.read(encoding.block(plain))), plain))
        assert(encoding.block(Array.empty).isEmpty)
        val (spilled, rest) = (bytes(40000), bytes(100))
        assertSame(Some(spark.read(encoding.block(rest, spark.compress(spilled)))), spilled ++ rest)
        assert(spark.cipherStreams == 0 && (encoding.reusesCompressor || codec == "none"))
      }
    }

    test(s"one decoder reads Spark's blocks, however they are joined and sliced: $name") {
      val spark = streams()
      using(new Decoding(spark)) { decoding =>
        samples.foreach { plain =>
          val stored = spark.write(plain)
          assertSame(decoding.block(stored), plain)
          decoding.abandon(stored)
          assertSame(decoding.block(stored, 1 + random.nextInt(stored.length)), plain)
        }
        val parts = Seq(5, 32 << 10, 0, 1000, 70000, 1).map(bytes(_))
        val joined = spark.write(parts: _*)
        Seq(1, 7, 5000, joined.length).foreach { sliceBytes =>
          assertSame(decoding.block(joined, sliceBytes), parts.reduce(_ ++ _))
        }
        assert(spark.cipherStreams == 0 && decoding.decompressor == decompressor)
      }
    }

    if (codec != "none") test(s"damage costs little memory, and no later block: $name") {
      val spark = streams()
      val plain = bytes(600)
      val stored = spark.write(plain)
      using(new Decoding(spark)) { decoding =>
        def decode(damaged: Array[Byte]): Option[Array[Byte]] = {
          val before = threads.getCurrentThreadAllocatedBytes
          val outcome = decoding.block(damaged)
          assert(threads.getCurrentThreadAllocatedBytes - before < (4 << 20))
          assertSame(decoding.block(stored), plain)
          outcome
        }
        assertSame(decoding.block(stored), plain)
        // Only a cut before or after the one frame may pass; a block's length shows those.
        val passed = (1 until stored.length).flatMap(length => decode(stored.take(length)))
        assert(passed.size <= 2 && passed.forall(got => got.isEmpty || got.sameElements(plain)))
        assert(decode(stored :+ 1.toByte).isEmpty)
        for (at <- stored.indices; bits <- (0 until 8).map(1 << _) :+ 0xff) {
          val outcome = decode(stored.updated(at, (stored(at) ^ bits).toByte))
          if (codec == "lz4" && outcome.nonEmpty) assertSame(outcome, plain)
        }
      }
    }
  }

  test("a cut stream among column frames is never taken for the end of the rows") {
    Seq[(String, SparkConf => CompressionCodec)](
      ("lz4", new FrameCodecs.Lz4(_)),
      ("lzf", new FrameCodecs.Lzf(_)),
      ("snappy", new FrameCodecs.Snappy(_)),
      ("zstd", new FrameCodecs.Zstd(_))
    ).foreach { case (name, codec) =>
      val spark = new SparkStreams(name, false)
      val stored = FirstByte.CODEC_FOLLOWS.toByte +: spark.compress(bytes(600))
      def read(length: Int) = codec(spark.conf)
        .compressedInputStream(new ByteArrayInputStream(stored, 0, length))
        .readAllBytes()
      assert(read(stored.length).length == 600)
      Seq(1, 3, 100).foreach { length =>
        assert(!intercept[IOException](read(length)).isInstanceOf[EOFException], s"$name, $length")
      }
    }
  }

  test("a Snappy frame that claims more than it holds gets no room") {
    val spark = new SparkStreams("snappy", false)
    val header = spark.write(bytes(1)).take(16)
    // Lengths of 16 MiB, of 2 GiB and below zero, seven bits to the byte.
    val claims = Seq(Seq(-1, -1, -1, 7, 0), Seq(-1, -1, -1, -1, 7), Seq(-1, -1, -1, -1, 15))
    using(new Decoding(spark)) { decoding =>
      claims.foreach { claim =>
        assert(decoding.block(header ++ (Seq(0, 0, 0, 7) ++ claim :+ 0 :+ 0).map(_.toByte)).isEmpty)
        assert(decoding.buffer.length == 0)
      }
    }
  }

  test("the JDK's cipher is not trusted where it has known faults") {
    val jdks = Seq("17.0.5", "17.0.12", "17.0.13", "19.0.2", "21.0.4", "21.0.5", "25")
    val sound = jdks.filter(jdk => Encryption.isSound(Runtime.Version.parse(jdk)))
    assert(sound == Seq("17.0.13", "21.0.5", "25"))
  }

  test("each block has an IV of its own") {
    val spark = new SparkStreams("none", true)
    val blocks = Seq.fill(2)(new Encoding(spark)).flatMap(e => Seq.fill(500)(e.block(bytes(16, 1))))
    val Seq(ivs, texts) = Seq(0, 16).map(at => blocks.map(_.slice(at, at + 16).toSeq).distinct)
    assert(ivs.size == 1000 && texts.size == 1000 && spark.cipherStreams == 0)
  }

  Seq(
    "spark.io.crypto.cipher.transformation" -> "AES/CBC/PKCS5Padding",
    "spark.io.encryption.commons.config.secure.random.classes" ->
      "org.apache.commons.crypto.random.JavaCryptoRandom"
  ).foreach { setting =>
    test(s"Spark's cipher streams honour ${setting._1}") {
      Decompressors.foreach { case (codec, _) =>
        val spark = new SparkStreams(codec, true, setting)
        val some = samples.filter(_.length < 40000)
        using(new Encoding(spark)) { encoding =>
          some.foreach(plain => assertSame(Some(spark.read(encoding.block(plain))), plain))
        }
        using(new Decoding(spark)) { decoding =>
          some.foreach(plain => assertSame(decoding.block(spark.write(plain), 1000), plain))
        }
        assert(spark.cipherStreams == 2 * some.size)
      }
    }
  }

  Seq(
    "zstd" -> ("spark.io.compression.zstd.strategy" -> "2"),
    "lzf" -> ("spark.io.compression.lzf.parallel.enabled" -> "true")
  ).foreach { case (codec, setting) =>
    test(s"a compressor for each block honours ${setting._1}") {
      val spark = new SparkStreams(codec, false, setting)
      val plain = bytes(1000)
      using(new Encoding(spark)) { encoding =>
        assertSame(Some(spark.read(encoding.block(plain))), plain)
        assert(!encoding.reusesCompressor)
      }
    }
  }

  test("with extra memory to detect corruption, a block's damaged end is found at its start") {
    val spark =
      new SparkStreams("zstd", true, "spark.shuffle.detectCorrupt.useExtraMemory" -> "true")
    val plain = bytes(600000)
    using(new Decoding(spark)) { decoding =>
      assertSame(decoding.block(spark.write(plain)), plain)
      assertThrows[java.io.IOException](decoding.abandon(spark.write(plain).dropRight(5)))
    }
  }

  test("zstd's context is freed at the reader's end, or by another thread at its task's") {
    val spark = new SparkStreams("zstd", false)
    val plain = bytes(600000)
    val stored = spark.write(plain)
    val finished = new Decoding(spark)
    using(finished)(_.block(stored).foreach(_ => assert(finished.holdsZstdContext)))
    assert(!finished.holdsZstdContext)

    (1 to 50).foreach { _ =>
      val decoding = new Decoding(spark)
      val begun = new CountDownLatch(1)
      val reader = CompletableFuture.runAsync { () =>
        Iterator.fill(10000)(decoding.block(stored)).takeWhile(_.nonEmpty).foreach { got =>
          begun.countDown()
          assertSame(got, plain)
        }
      }
      assert(begun.await(1, TimeUnit.MINUTES))
      SparkStreams.complete(decoding.task)
      reader.get(1, TimeUnit.MINUTES)
      assert(!decoding.holdsZstdContext)
    }
  }

  test("a task keeps no buffer of a zstd reader that it has abandoned") {
    val spark = new SparkStreams("zstd", false)
    val task = SparkStreams.newTask()
    def abandoned(): Seq[WeakReference[Array[Byte]]] = {
      val (decoding, stored) = (new Decoding(spark, task), spark.write(bytes(600000)))
      decoding.abandon(stored)
      Seq(new WeakReference(decoding.buffer), new WeakReference(stored))
    }
    val buffers = abandoned()
    Patience.until("the buffers are collected") {
      System.gc()
      buffers.forall(_.get == null)
    }
    SparkStreams.complete(task)
  }
}
