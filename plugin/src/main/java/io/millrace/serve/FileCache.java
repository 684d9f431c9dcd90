package io.millrace.serve;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A cache of what is loaded from files. Its removals also reach an entry that is still loading. */
final class FileCache<K, V> {
  interface Loader<V> {
    V load() throws IOException;
  }

  private final Cache<K, V> entries;
  private final AtomicLong forgettings = new AtomicLong();

  FileCache(Cache<K, V> entries) {
    this.entries = entries;
  }

  @Nullable V get(K key) {
    return entries.getIfPresent(key);
  }

  /** The same without the cache's upkeep, which may close files. */
  @Nullable V peek(K key) {
    return entries.policy().getIfPresentQuietly(key);
  }

  V load(K key, Loader<V> loader) throws IOException {
    V cached = get(key);
    if (cached != null) {
      return cached;
    }
    long before = forgettings.get();
    try {
      return entries.get(
          key,
          unused -> {
            try {
              return loader.load();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } finally {
      if (forgettings.get() != before) {
        entries.invalidate(key);
      }
    }
  }

  /** Waits for a load of that key. */
  void remove(K key) {
    entries.invalidate(key);
  }

  void remove(K key, V stale) {
    entries.asMap().remove(key, stale);
  }

  void forget(Predicate<K> keys) {
    forgettings.incrementAndGet();
    entries.asMap().keySet().removeIf(keys);
  }
}
