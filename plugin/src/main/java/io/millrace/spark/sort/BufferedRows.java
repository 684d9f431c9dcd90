package io.millrace.spark.sort;

import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Takes rows through a {@link RowBuffer}, where Spark generates no code. It is built for Java 8.
 */
final class BufferedRows extends AbstractIterator<InternalRow> {
  private final Iterator<InternalRow> input;
  private final RowBuffer buffer;
  private final RowBuffer next = new RowBuffer.Slot();
  private boolean found;
  private boolean ended;

  BufferedRows(Iterator<InternalRow> input, RowBuffer buffer) {
    this.input = input;
    this.buffer = buffer;
  }

  @Override
  public boolean hasNext() {
    if (!found) {
      UnsafeRow row = find();
      next.accept(row);
      found = row != null;
    }
    return found;
  }

  @Override
  public InternalRow next() {
    UnsafeRow row = hasNext() ? next.get() : null;
    if (row == null) {
      throw new NoSuchElementException();
    }
    found = false;
    return row;
  }

  private @Nullable UnsafeRow find() {
    UnsafeRow row = buffer.get();
    while (row == null && !ended) {
      ended = !input.hasNext();
      buffer.accept(ended ? null : (UnsafeRow) input.next());
      row = buffer.get();
    }
    return row;
  }
}
