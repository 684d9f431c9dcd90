package io.millrace.differ

import java.util.Arrays

import org.apache.spark.sql.Row

/** Records as text that tells apart what `equals` may not: 1 from 1L, and 0.0 from -0.0. */
object Rendering {
  def exact(value: Any): String = render(value, sortGroups = false)

  /** The same for any order of the values in a group. */
  def orderFree(value: Any): String = render(value, sortGroups = true)

  private def render(value: Any, sortGroups: Boolean): String = {
    def inner(part: Any) = render(part, sortGroups)
    value match {
      case null => "null"
      case text: String => "\"" + text + "\""
      case number: Long => s"${number}L"
      case number: Float => s"${number}f"
      case bytes: Array[Byte] => s"${bytes.length} bytes #${Arrays.hashCode(bytes).toHexString}"
      case numbers: Array[Int] => Arrays.toString(numbers)
      // An SQL array is no group, so its order always counts.
      case row: Row => row.toSeq.map(exact).mkString("{", ", ", "}")
      case (a, b) => s"(${inner(a)}, ${inner(b)})"
      case Some(content) => s"Some(${inner(content)})"
      case group: Iterable[_] =>
        val parts = group.iterator.map(inner).toVector
        (if (sortGroups) parts.sorted else parts).mkString("[", ", ", "]")
      case other => other.toString
    }
  }
}
