package io.millrace.differ

import java.io.{BufferedOutputStream, ObjectInputStream, ObjectOutputStream}
import java.net.{InetAddress, Socket}

/** The process of one side. It answers each case that its `WorkerProcess` sends with an outcome. */
object Worker {

  /** The arguments are a port on loopback, and the shuffle manager's class. */
  def main(arguments: Array[String]): Unit = {
    // A program may hang, so the end of the connection is not enough.
    ProcessHandle.current.parent.get.onExit.thenRun(() => sys.exit(1))
    val socket = new Socket(InetAddress.getLoopbackAddress, arguments(0).toInt)
    socket.setTcpNoDelay(true)
    var application = Option.empty[Application]
    try
      Iterator.continually(receive[Case](socket)).foreach { testCase =>
        if (!application.exists(_.settings == testCase.settings)) {
          application.foreach(_.close())
          application = Some(new Application(testCase.settings, arguments(1)))
        }
        send(socket, application.get.run(testCase))
      }
    catch { case e: Throwable => e.printStackTrace() }
    finally sys.exit(1)
  }

  def send(socket: Socket, message: AnyRef): Unit = {
    val out = new ObjectOutputStream(new BufferedOutputStream(socket.getOutputStream))
    out.writeObject(message)
    out.flush()
  }

  def receive[T](socket: Socket): T =
    new ObjectInputStream(socket.getInputStream).readObject().asInstanceOf[T]
}
