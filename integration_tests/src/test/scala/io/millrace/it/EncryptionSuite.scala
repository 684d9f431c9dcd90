package io.millrace.it

import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.{Files, Path}

import io.millrace.it.support._
import org.apache.spark.deploy.SparkInternals
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** Each application runs on a host of its own, all of whose traffic is captured. */
@DoNotDiscover
class EncryptionSuite extends AnyFunSuite {
  private val authentication =
    Seq("spark.authenticate" -> "true", "spark.authenticate.secret" -> "for-the-tests-only")

  /** Checks the answer and the path, and says whether the rows could be seen on the wire. */
  private def showsTheRows(settings: (String, String)*): Boolean = {
    val launch = Launch.localWith(
      Seq(
        Cluster.WithFallback,
        "spark.shuffle.compress" -> "false",
        "spark.shuffle.reduceLocality.enabled" -> "false",
        "spark.ui.enabled" -> "false"
      ) ++ authentication ++ settings: _*
    )
    val capture = launch.directory.resolve("traffic.pcap")
    val host = Host(launch.directory)
    try {
      val tcpdump =
        Seq("tcpdump", "-i", "lo", "-B", "131072", "-U", "-Z", "root", "-w", s"$capture")
      val listener = new Program(host.enter ++ tcpdump, launch.directory)
      try {
        Patience.until("tcpdump listens")(listener.output.exists(_.contains("listening on")))
        val job = launch.command("spark-submit", JobJar.arguments(MarkerJob, launch.directory): _*)
        val output = new Program(host.enter ++ job, launch.directory).finish()
        assert(output.contains(MarkerJob.Answer), output)
        new Process(listener.pid).signal("INT")
        assert(listener.finish().contains("0 packets dropped by kernel"))
      } finally listener.close()
    } finally host.close()
    launch.assertAllOverTheNettyCarrier()
    assert(Files.size(capture) > 2000000, "the shuffle is in the capture")
    try new String(Files.readAllBytes(capture), ISO_8859_1).contains(MarkerJob.marker)
    finally Files.delete(capture)
  }

  test("with authentication alone, the rows can be seen") {
    assert(showsTheRows())
  }

  test("under spark.network.crypto.enabled they cannot") {
    assert(!showsTheRows("spark.network.crypto.enabled" -> "true"))
  }

  test("under SASL's encryption they cannot") {
    assert(!showsTheRows("spark.authenticate.enableSaslEncryption" -> "true"))
  }

  if (SparkInternals.isAtLeast(4, 0)) {
    test("under TLS they cannot") {
      assert(!showsTheRows(tls(): _*))
    }

    test("under TLS, a client with the certificates but not the secret gets nothing") {
      val member = (authentication ++ tls()).toMap
      assert(Visit.isLetIn(member, member))
      assert(!Visit.isLetIn(member, member.updated("spark.authenticate.secret", "a guess")))
      assert(!Visit.isLetIn(member, member.updated("spark.authenticate", "false")))
    }
  }

  // In earlier releases this cipher drops all but a connection's first message, so no job runs.
  if (Seq("3.5.10", "4.3.0").contains(org.apache.spark.SPARK_VERSION))
    test("under AES-GCM they cannot") {
      val gcm = "spark.network.crypto.cipher" -> "AES/GCM/NoPadding"
      assert(!showsTheRows("spark.network.crypto.enabled" -> "true", gcm))
    }

  private def tls(): Seq[(String, String)] = {
    val store = keyStore(Cluster.newDirectory()).toString
    Seq(
      "enabled" -> "true",
      "keyStore" -> store,
      "trustStore" -> store,
      "keyStorePassword" -> "password",
      "keyPassword" -> "password",
      "trustStorePassword" -> "password"
    ).map { case (key, value) => s"spark.ssl.rpc.$key" -> value }
  }

  private def keyStore(directory: Path): Path = {
    val keytool = s"${sys.props("java.home")}/bin/keytool"
    val options = "-genkeypair -keyalg EC -dname CN=localhost -storetype JKS -keystore keys.jks" +
      " -storepass password -keypass password"
    new Program(keytool +: options.split(' ').toList, directory).finish()
    directory.resolve("keys.jks")
  }
}
