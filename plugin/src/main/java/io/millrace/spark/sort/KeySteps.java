package io.millrace.spark.sort;

import io.millrace.sort.Step;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/** Turns Spark's order into the steps of a sort of {@link Records}. */
final class KeySteps {
  private final List<Step> steps = new ArrayList<>();
  private final Records records;

  private KeySteps(Records records) {
    this.records = records;
  }

  /** The keys are bound to rows of so many fields. All but the last are packed whole. */
  static List<Step> of(List<SortOrder> keys, int fields, Records records) {
    KeySteps made = new KeySteps(records);
    keys.forEach(key -> made.addKey(key, fields));
    return made.steps;
  }

  private void addKey(SortOrder key, int fields) {
    KeyType type = KeyType.of(key.dataType());
    boolean descending = !key.isAscending();
    boolean nullsFirst = key.nullOrdering() instanceof NullsFirst$;
    if (key.child() instanceof BoundReference column) {
      Field field = Field.of(column.ordinal(), fields, column.nullable(), null);
      addField(type, field, /* computed= */ false, descending, nullsFirst);
    } else {
      steps.add(new ComputedKey(records, key.child(), fields));
      addField(type, Field.of(0, 1, true, null), /* computed= */ true, descending, nullsFirst);
    }
  }

  private void addField(
      KeyType type, Field field, boolean computed, boolean descending, boolean nullsFirst) {
    if (field.nullable()) {
      steps.add(new NullKey(records, field, computed, nullsFirst));
    }
    if (type instanceof KeyType.Numbers numbers) {
      for (NumberKey.Form form : numbers.forms()) {
        steps.add(new NumberKey(records, field, computed, descending, form));
      }
    } else if (type instanceof KeyType.Bytes) {
      steps.add(new BytesKey(records, field, computed, descending));
    } else if (type instanceof KeyType.Struct struct) {
      List<KeyType> inner = struct.fields();
      for (int i = 0; i < inner.size() && (i == 0 || inner.get(i - 1).isWhole()); i++) {
        // Spark orders a struct's fields with nulls first, and turns the whole over if descending.
        Field nested = Field.of(i, inner.size(), true, field);
        addField(inner.get(i), nested, computed, descending, /* nullsFirst= */ !descending);
      }
    }
  }
}
