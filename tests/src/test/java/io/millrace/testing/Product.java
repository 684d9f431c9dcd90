package io.millrace.testing;

import io.millrace.transport.Transport;
import java.net.URI;
import java.nio.file.Path;

/** What the build made. */
public final class Product {
  /** The jar that users get. Maven puts it on the class path from its phase "package" on. */
  public static final Path JAR =
      Path.of(
          URI.create(
              Transport.class.getProtectionDomain().getCodeSource().getLocation().toString()));

  private Product() {}
}
