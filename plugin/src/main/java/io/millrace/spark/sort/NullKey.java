package io.millrace.spark.sort;

import io.millrace.sort.Group;

/** Parts a field's nulls from its values. The field's own key holds all nulls equal. */
final class NullKey extends FieldKey {
  NullKey(Records records, Field field, boolean computed, boolean nullsFirst) {
    super(records, field, computed, /* descending= */ nullsFirst);
  }

  /** Most columns may have nulls, and have none. */
  @Override
  protected int skipCommon(Group group, int offset) {
    return computed || field.parent() != null || records.mayBeNull(field.ordinal()) ? offset : END;
  }

  @Override
  protected int read(Group group, int offset, long[] digits) {
    for (int row = 0, size = group.size(); row < size; row++) {
      digits[row] = holder(record(group, row)) == Field.NULL ? 1 : 0;
    }
    return END;
  }
}
