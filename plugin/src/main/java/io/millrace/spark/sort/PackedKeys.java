package io.millrace.spark.sort;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SortPrefixUtils;

/** Chooses the keys by which runs are sorted. */
final class PackedKeys {
  private PackedKeys() {}

  /** The leading keys of the order, or none if it stays Spark's. */
  static List<SortOrder> of(List<SortOrder> order) {
    if (order.size() == 1 && SortPrefixUtils.canSortFullyWithPrefix(order.get(0))) {
      return List.of(); // Spark sorts it by radix: fast, but not stable, so we would move ties.
    }
    if (!order.stream().allMatch(SortOrder::deterministic)) {
      return List.of(); // Its values would depend on the order of the comparisons.
    }
    if (order.stream().anyMatch(key -> key.exists(part -> part instanceof PlanExpression))) {
      return List.of(); // A second holder of a subquery would run it again.
    }
    List<SortOrder> packed = new ArrayList<>();
    for (SortOrder key : order) {
      KeyType type = KeyType.of(key.dataType());
      if (type.isPacked()) {
        packed.add(key);
      }
      if (!type.isWhole()) {
        break;
      }
    }
    return packed;
  }
}
