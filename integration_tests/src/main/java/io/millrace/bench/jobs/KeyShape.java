package io.millrace.bench.jobs;

import java.util.List;
import java.util.Locale;

/** The keys that {@code ci/bench sorts} sorts by. Each row also has a number and a short text. */
enum KeyShape {
  TWO_NUMBERS("a, b", "pmod(xxhash64(id), 200000) as a", "pmod(hash(id), 10000) as b"),
  FEW_VALUES(
      "a, b desc, c, d",
      "chr(65 + pmod(hash(id, 1), 3)) as a",
      "date_add(date '2020-01-01', pmod(hash(id, 2), 2000)) as b",
      "nullif(pmod(hash(id, 3), 50), 0) as c",
      "hash(id, 4) / 7 as d"),
  ID_AND_TIME(
      "a, b desc",
      "concat('user-', pmod(hash(id), 300000)) as a",
      "timestamp_seconds(1700000000 + pmod(hash(id, 1), 30000000)) as b"),
  RANDOM_STRING("a", "md5(string(id)) as a"),
  URL(
      "a",
      "concat('https://shop.example.com/suppliers/', pmod(hash(id), 1000), '/parts/', hash(id, 1)) as a"),
  WIDE_DECIMAL(
      "a, b",
      "cast(pmod(hash(id), 5000) / 100 as decimal(38, 10)) as a",
      "cast(xxhash64(id) as decimal(30, 4)) as b"),
  STRUCT("a", "struct(pmod(hash(id), 1000), string(hash(id, 1))) as a"),
  EXPRESSIONS(
      "lower(a), b % 1000", "concat('Name-', pmod(hash(id), 50000)) as a", "hash(id, 1) as b"),
  /** Spark's prefix tells all rows apart, so it evaluates the key only once for each. */
  COSTLY_KEY("sha2(a, 256)", "string(id) as a"),
  WIDE_ROWS("a, b", "pmod(hash(id), 1000) as a", "hash(id, 1) as b", "repeat('x', 800) as c"),
  NEARLY_IN_ORDER("a, b", "id div 4 as a", "hash(id) as b"),
  IN_ORDER("a, b", "id div 4 as a", "id as b");

  final String order;

  @SuppressWarnings("ImmutableEnumChecker") // It is from List.of.
  final List<String> columns;

  KeyShape(String order, String... columns) {
    this.order = order;
    this.columns = List.of(columns);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
