package io.millrace.it.support

import java.nio.file.{Files, Path}
import java.util.concurrent.TimeUnit.SECONDS

import org.apache.commons.text.StringEscapeUtils.unescapeHtml4

/** Headless Chromium, from the PATH. It reaches nothing but loopback. */
object Browser {

  /** A document as the browser holds it after its scripts have run. */
  final case class Page(html: String) {

    /** What a person reads, with single spaces. */
    val text: String = words(html.replaceAll("(?s)<(style|script)\\b.*?</\\1>", ""))

    /** The cells of the table row that starts with this one. */
    def row(first: String): Seq[String] =
      "(?s)<tr>.*?</tr>".r
        .findAllIn(html)
        .map(row => "(?s)<td\\b.*?</td>".r.findAllIn(row).map(words).toList)
        .find(_.headOption.contains(first))
        .getOrElse(Nil)
  }

  /** Loads the page, and leaves a picture of it for whoever wants to look. */
  def open(url: String, picture: Path): Page = {
    val directory = Files.createTempDirectory(picture.getParent, "chromium-")
    val (document, log) = (directory.resolve("page.html"), directory.resolve("log"))
    // The sandbox starts neither for root nor in most containers, and the page is the test's own.
    val command = Seq("chromium", "--no-sandbox") ++ Quiet ++
      Seq(s"--user-data-dir=$directory", s"--screenshot=$picture", "--dump-dom", url)
    val browser = new ProcessBuilder(command: _*)
      .redirectOutput(document.toFile)
      .redirectError(log.toFile)
      .start()
    try assert(browser.waitFor(Patience.Limit.toSeconds, SECONDS) && browser.exitValue == 0, log)
    finally browser.destroy()
    Page(Files.readString(document))
  }

  private def words(html: String): String =
    unescapeHtml4(html.replaceAll("""<(?:"[^"]*"|[^">])*+>""", " ")).replaceAll("\\s+", " ").trim

  private val Quiet = Seq(
    "--headless",
    "--window-size=1280,900",
    "--hide-scrollbars",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
  )
}
