package io.millrace.tools.servers;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Try-with-resources for a number of resources that is not known in advance. */
public final class Closer implements Closeable {
  private final Deque<Closeable> resources = new ArrayDeque<>();

  public synchronized <T extends Closeable> T add(T resource) {
    resources.push(resource);
    return resource;
  }

  @Override
  public synchronized void close() throws IOException {
    if (!resources.isEmpty()) {
      try (Closeable rest = this) {
        resources.pop().close();
      }
    }
  }
}
