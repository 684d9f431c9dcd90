package io.millrace.it

import java.nio.file.Path

import io.millrace.it.support._
import io.millrace.it.support.Cluster.{jvmOptionsFor, ucx}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/**
 * spark-submit on a master and two workers, each a host of its own. A worker's `net1` leads to the
 * others. Its `net0` has an address in a subnet that both share, and leads nowhere.
 */
@DoNotDiscover
class StandaloneSuite extends AnyFunSuite {
  import StandaloneSuite._

  test("the default settings choose the interface that reaches the other worker") {
    withCluster(Ipv4)(_.submit())
  }

  test("IPv6 works, also beside an IPv4 address that leads nowhere") {
    withCluster(Ipv6) { cluster =>
      cluster.workers.zip(Seq("10.0.2.1", "10.0.3.1")).foreach { case (worker, address) =>
        worker.run(s"ip address add $address/24 dev net1")
      }
      cluster.submit()
    }
  }

  test("workers that have no UCX get it from --archives") {
    withCluster(Ipv4) { cluster =>
      cluster.workers.foreach(_.run(HideUcx))
      cluster.master.run(s"tar -C '${Cluster.condaUcx("1.22")}' -czf ucx.tar.gz lib")
      val output = cluster.submit(Seq("--archives", "ucx.tar.gz#ucx"), Seq(ucx("home", "ucx")))
      val loaded = output.filter(_.startsWith("loaded: "))
      assert(loaded.nonEmpty && loaded.forall(_.contains(s"${cluster.directory}/work")))
    }
  }

  private def withCluster(family: Family)(body: Standalone => Any): Unit = {
    val directory = Cluster.newDirectory()
    val master = Host(directory)
    val workers = Seq.fill(2)(master.neighbour())
    try body(new Standalone(family, directory, master, workers))
    finally (workers :+ master).foreach(_.close())
  }
}

private object StandaloneSuite {
  final case class Family(live: String, dead: String, suffix: String, asHost: String => String)

  val Ipv4: Family = Family("10.0.1.", "10.0.0.", "/24", identity)
  val Ipv6: Family = Family("fd01::", "fd02::", "/64 nodad", address => s"[$address]")

  val HideUcx: String =
    """for file in $(ldconfig -p | grep -o '/.*/libuc[mpst]\.so.*'); do mount --bind /dev/null "$file"; done"""

  final class Standalone(
      family: Family,
      val directory: Path,
      val master: Host,
      val workers: Seq[Host]
  ) {
    private val url = s"spark://${name(1)}:7077"

    master.run("ip link add name switch up type bridge")
    master.run(s"ip address add ${family.live}1${family.suffix} dev switch")
    master.start(daemon(1, "master.Master", "--host", name(1)))
    workers.zip(Seq(2, 3)).foreach { case (worker, n) =>
      worker.wire("net0", master, s"nowhere$n")
      worker.wire("net1", master, s"port$n")
      master.run(s"ip link set dev port$n master switch")
      worker.run(s"ip address add ${family.dead}$n${family.suffix} dev net0")
      worker.run(s"ip address add ${family.live}$n${family.suffix} dev net1")
    }
    // A worker that comes too early waits for seconds before it tries again.
    Patience.until("the master listens")(master.run("ss -Hltn sport = :7077").nonEmpty)
    workers.zip(Seq(2, 3)).foreach { case (worker, n) =>
      val size = Seq("--cores", "1", "--memory", "1g", "--work-dir", s"$directory/work$n")
      worker.start(daemon(n, "worker.Worker", size :+ url: _*))
    }

    /** Checks the job's answer and its path, and gives its output. */
    def submit(options: Seq[String] = Nil, settings: Seq[(String, String)] = Nil): Seq[String] = {
      val launch = new Launch(directory, url, settings: _*)
      val command = launch.command("spark-submit", options ++ SampleJob.arguments(directory): _*)
      val output = new Program(master.enter ++ asHost(1) ++ command, directory).finish()
      assert(output.contains(SampleJob.Answer), output)
      launch.assertAllOver("tcp/net1")
      output
    }

    private def name(n: Int) = family.asHost(s"${family.live}$n")

    private def asHost(n: Int) = Seq("env", s"SPARK_LOCAL_IP=${name(n)}")

    private def daemon(n: Int, main: String, arguments: String*) =
      asHost(n) ++ Seq(
        s"SPARK_DAEMON_JAVA_OPTS=${jvmOptionsFor(directory, s"host-$n")}",
        Launch.script("spark-class"),
        s"org.apache.spark.deploy.$main"
      ) ++ arguments
  }
}
