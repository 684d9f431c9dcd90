package io.millrace.spark.sort;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Accepts each row, and null at the end. After each, the caller gets rows until one is null. A row
 * lasts until the next call.
 *
 * <p>Generated code names only the JDK's interfaces, since the class loader of the thread that
 * compiles it may not see a jar from {@code --jars}. It is built for Java 8.
 */
interface RowBuffer extends Consumer<@Nullable UnsafeRow>, Supplier<@Nullable UnsafeRow> {

  /** Holds one row, so it passes each on at once. */
  final class Slot implements RowBuffer {
    private @Nullable UnsafeRow row;
    private boolean held;

    @Override
    @SuppressWarnings("ReferenceEquality") // Mostly it is the same, and G1 makes a store costly.
    public void accept(@Nullable UnsafeRow next) {
      if (row != next) {
        row = next;
      }
      held = true;
    }

    @Override
    public @Nullable UnsafeRow get() {
      UnsafeRow next = held ? row : null;
      held = false;
      return next;
    }
  }
}
