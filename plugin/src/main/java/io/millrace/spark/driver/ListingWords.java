package io.millrace.spark.driver;

import io.millrace.membership.Changes;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Health;
import io.millrace.membership.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Listings as strings, for Spark's RPC. */
final class ListingWords {
  private ListingWords() {}

  /** The first row has the version. Each other row has a listing, and then its name. */
  static String[][] toRows(Changes changes) {
    List<String[]> rows = new ArrayList<>();
    rows.add(new String[] {Long.toString(changes.version()), Boolean.toString(changes.complete())});
    changes
        .listings()
        .forEach(
            (name, listing) ->
                rows.add(
                    Stream.concat(Stream.of(toWords(listing)), Stream.of(name))
                        .toArray(String[]::new)));
    return rows.toArray(String[][]::new);
  }

  static Changes fromRows(String[][] rows) {
    return new Changes(
        Long.parseLong(rows[0][0]),
        Boolean.parseBoolean(rows[0][1]),
        Stream.of(rows)
            .skip(1)
            .collect(Collectors.toMap(row -> row[row.length - 1], ListingWords::fromWords)));
  }

  static String[] toWords(Listing listing) {
    if (listing instanceof Listing.Ready ready) {
      return new String[] {"ready", ready.descriptor().toJson(), ready.health().name()};
    }
    if (listing instanceof Listing.WithoutUcx without) {
      return new String[] {"without UCX", without.reason()};
    }
    return new String[] {listing instanceof Listing.Departed ? "departed" : "not ready"};
  }

  static Listing fromWords(String[] words) {
    return switch (words[0]) {
      case "ready" -> new Listing.Ready(Descriptor.fromJson(words[1]), Health.valueOf(words[2]));
      case "without UCX" -> new Listing.WithoutUcx(words[1]);
      case "departed" -> new Listing.Departed();
      case "not ready" -> new Listing.NotReady();
      default -> throw new IllegalArgumentException("Not a listing: " + words[0]);
    };
  }
}
