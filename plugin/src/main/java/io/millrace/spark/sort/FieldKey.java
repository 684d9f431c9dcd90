package io.millrace.spark.sort;

import io.millrace.sort.Group;
import io.millrace.sort.Key;

/** A key that stands in a field of each row, or of the key that was last computed for it. */
abstract class FieldKey extends Key {
  final Records records;
  final Field field;
  final boolean computed;

  FieldKey(Records records, Field field, boolean computed, boolean descending) {
    super(descending);
    this.records = records;
    this.field = field;
    this.computed = computed;
  }

  /** The id of the record that has the field. */
  final int record(Group group, int row) {
    return computed ? records.keyOf(group.id(row)) : group.id(row);
  }

  /** See {@link Field#holder}. */
  final long holder(int record) {
    return field.holder(records.base(record), records.row(record));
  }
}
