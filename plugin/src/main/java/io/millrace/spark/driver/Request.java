package io.millrace.spark.driver;

import java.util.List;
import java.util.stream.Stream;

/**
 * What an executor tells or asks the driver. It travels as an array of strings, led by its name:
 * with {@code --jars}, Spark's RPC cannot load any class of ours.
 */
enum Request {
  /** A descriptor. The reply is the number of that incarnation. */
  PUBLISH,
  /** A name, an incarnation and a phase. */
  ANNOUNCE,
  /** A name. The reply is a listing. */
  LOOKUP,
  /** A version of the directory. The reply is what has changed since. */
  CHANGES,
  /** A name, and why that executor lacks this directory's carrier. */
  WITHOUT,
  /** A name, a host, and the report of that executor. */
  REPORT;

  String[] with(List<String> words) {
    return Stream.concat(Stream.of(name()), words.stream()).toArray(String[]::new);
  }

  String[] with(String... words) {
    return with(List.of(words));
  }
}
