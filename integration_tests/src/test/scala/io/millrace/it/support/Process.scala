package io.millrace.it.support

import java.nio.file.{Files, Path, Paths}

import scala.collection.JavaConverters._
import scala.util.Try

/** A process of the test's own cluster, seen and signalled from outside. */
final class Process(val pid: Long) {
  def kill(): Unit = signal("KILL")

  def whileFrozen[T](code: => T): T = {
    signal("STOP")
    try code
    finally signal("CONT")
  }

  /** A pause, as for garbage collection, in which the gate opens. It may be of this process. */
  def pause(seconds: Int, gate: Gate): Unit = {
    val script = """kill -STOP "$1"; touch "$2"; sleep "$3"; kill -CONT "$1""""
    shell(script, pid.toString, gate.opener.toString, seconds.toString)
  }

  /** The files that it holds open or mapped. A deleted one ends in "(deleted)". */
  def files: Seq[String] = descriptors ++ lines("maps")

  /** Meanwhile it can open no file or socket. */
  def whileOutOfFiles[T](code: => T): T = {
    val usual = lines("limits").filter(_.startsWith("Max open files")).head.split(" +")(3)
    def limit(files: String): Unit = shell("""prlimit --pid "$1" --nofile="$2:"""", s"$pid", files)
    limit("3")
    try code
    finally limit(usual)
  }

  def listeningPorts: Int = ports.size

  def ports: Seq[Int] = sockets(state = "0A").map { case (_, row) => port(row(1)) }

  /** The descriptors of its connections to any of these ports. */
  def socketsTo(ports: Seq[Int]): Seq[Int] =
    sockets(state = "01").collect { case (fd, row) if ports.contains(port(row(2))) => fd }

  def descriptors: Seq[String] = links.values.toList

  private def links: Map[Int, String] = proc("fd").toFile.listFiles.toList.flatMap { link =>
    Try(link.getName.toInt -> Files.readSymbolicLink(link.toPath).toString).toOption
  }.toMap

  /** Each descriptor, with its row in the kernel's table. */
  private def sockets(state: String): Seq[(Int, Array[String])] = {
    val own = links.map(_.swap)
    Seq("net/tcp", "net/tcp6")
      .flatMap(lines(_).drop(1))
      .map(_.trim.split("\\s+"))
      .filter(_(3) == state)
      .flatMap(row => own.get(s"socket:[${row(9)}]").map(_ -> row))
  }

  private def port(address: String): Int = Integer.parseInt(address.split(":")(1), 16)

  private def lines(name: String): Seq[String] =
    if (Files.exists(proc(name))) Files.readAllLines(proc(name)).asScala.toList else Nil

  private def proc(name: String): Path = Paths.get(s"/proc/$pid/$name")

  def signal(name: String): Unit = shell("""kill -"$1" "$2"""", name, pid.toString)

  private def shell(script: String, arguments: String*): Unit = {
    val command = Seq("sh", "-ec", script, "sh") ++ arguments
    assert(new ProcessBuilder(command: _*).inheritIO().start().waitFor() == 0, command)
  }
}
