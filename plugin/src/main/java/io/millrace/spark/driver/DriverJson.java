package io.millrace.spark.driver;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.millrace.membership.Changes;
import io.millrace.membership.Listing;
import io.millrace.spark.compat.Unchecked;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Turns the records that executors and driver exchange into JSON, and back. They cannot travel as
 * objects: with {@code --jars}, Spark's RPC cannot load any class of ours.
 */
final class DriverJson {
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  private interface Named {}

  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .addMixIn(DriverMessage.class, Named.class)
          .addMixIn(Listing.class, Named.class);

  static {
    MAPPER.registerSubtypes(DriverMessage.class.getPermittedSubclasses());
    MAPPER.registerSubtypes(Listing.class.getPermittedSubclasses());
  }

  private DriverJson() {}

  static String write(Object value) {
    return unchecked(() -> MAPPER.writeValueAsString(value));
  }

  static <T> T read(String text, Class<T> type) {
    return unchecked(() -> MAPPER.readValue(text, type));
  }

  /** Every executor needs every other's listing, so those are compressed. */
  static byte[] pack(Changes changes) {
    return unchecked(
        () -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          MAPPER.writeValue(new DeflaterOutputStream(bytes), changes);
          return bytes.toByteArray();
        });
  }

  /** The sum of several sets of changes, each of which follows the one before. */
  static Changes unpack(byte[]... parts) {
    Changes sum = new Changes(0, false, Map.of());
    for (byte[] part : parts) {
      Changes next =
          unchecked(
              () ->
                  MAPPER.readValue(
                      new InflaterInputStream(new ByteArrayInputStream(part)), Changes.class));
      Map<String, Listing> listings = new HashMap<>(next.complete() ? Map.of() : sum.listings());
      listings.putAll(next.listings());
      sum = new Changes(next.version(), sum.complete() || next.complete(), listings);
    }
    return sum;
  }

  private static <T> T unchecked(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw Unchecked.raise(e);
    }
  }
}
