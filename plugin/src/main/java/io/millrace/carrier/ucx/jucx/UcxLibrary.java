package io.millrace.carrier.ucx.jucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import io.millrace.carrier.ucx.RdmaPorts;
import io.millrace.config.Settings;
import io.millrace.log.Loggers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Loads UCX into this process, once, without harm to the JVM. */
public final class UcxLibrary {
  private static final Logger LOG = Loggers.of(UcxLibrary.class);
  private static final String FILE = "libucp.so.0";

  private static @Nullable String loadedFrom;
  private static boolean errorsOnly;

  private UcxLibrary() {}

  static synchronized void logErrorsOnly() {
    errorsOnly = true;
  }

  /**
   * Loads UCX from a prefix, or from the system's libraries if {@code home} is empty.
   *
   * @return UCX's version
   * @throws IOException naming the cause and the cure
   */
  public static synchronized String load(String home) throws IOException {
    String library =
        home.isEmpty() ? FILE : Path.of(home, "lib", FILE).toAbsolutePath().normalize().toString();
    if (loadedFrom == null) {
      try {
        prepareEnvironment();
      } catch (Error e) { // JNA throws a plain one at a native part of another version.
        throw new IOException(
            ("JNA, through which Millrace calls UCX, could not start (%s). It needs a java.io.tmpdir"
                    + " that allows execution, and any JNA on jna.boot.library.path must match it.")
                .formatted(firstCause(e)),
            e);
      }
      try {
        Native.register(Libucp.class, NativeLibrary.getInstance(library));
      } catch (LinkageError e) {
        throw new IOException(
            ("UCX could not be loaded from %s (%s). Install it (libucx0 on Debian, ucx on"
                    + " conda-forge), or set %s to the prefix of an install.")
                .formatted(library, firstCause(e), Settings.HOME.key()),
            e);
      }
      loadedFrom = library;
    } else if (!loadedFrom.equals(library)) {
      throw new IOException(
          "This process has loaded %s, and cannot load %s too. Give %s one value."
              .formatted(loadedFrom, library, Settings.HOME.key()));
    }
    String version = Libucp.ucp_get_version_string();
    if (isOlderThan(1, 13)) {
      throw new IOException(
          "UCX %s is too old. Install 1.13 or later, or set %s to the prefix of such an install."
              .formatted(version, Settings.HOME.key()));
    }
    return version;
  }

  /** UCX must be loaded. */
  static boolean isOlderThan(int major, int minor) {
    int[] version =
        Stream.of(Libucp.ucp_get_version_string().split("\\.", 3))
            .limit(2)
            .mapToInt(Integer::parseInt)
            .toArray();
    return Arrays.compare(version, new int[] {major, minor}) < 0;
  }

  /**
   * Whether the loaded UCX was built with assertions, as Debian's is. UCX has no call that says so,
   * so this looks for the text of the one that matters.
   */
  static boolean abortsOnASecondCompletion() {
    try {
      Optional<String> file = mappedFile("libuct");
      if (file.isPresent()) {
        return Files.readString(Path.of(file.get()), ISO_8859_1).contains("comp->count > 0");
      }
    } catch (IOException | InvalidPathException e) {
      LOG.debug("Could not read UCX's library.", e);
    }
    return true;
  }

  /** The file from which this process has loaded a library, such as "libucp". */
  static Optional<String> mappedFile(String library) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps"), ISO_8859_1).stream()
        .filter(mapping -> mapping.contains("/" + library + ".so"))
        .map(mapping -> mapping.substring(mapping.indexOf('/')))
        .findFirst();
  }

  /** JUCX swallows its load error, so this shows only at the first call. */
  static IOException withoutBinding(LinkageError error) {
    return new IOException(
        "UCX's Java binding could not be loaded (%s). It needs a build for this platform, and a java.io.tmpdir that allows execution."
            .formatted(error),
        error);
  }

  /** UCX reads these as it loads, so its own configuration API comes too late. */
  private static void prepareEnvironment() {
    // UCX's handlers would take the signals that the JVM raises in normal work.
    Environment.set("UCX_HANDLE_ERRORS", "none");
    Environment.set("UCX_ERROR_SIGNALS", "");
    Environment.set("UCX_DEBUG_SIGNO", "0");
    if (RdmaPorts.all().isEmpty()) {
      // Only RDMA gains from UCX's patching of malloc and mmap.
      Environment.setUnlessSet("UCX_MEM_EVENTS", "n");
    }
    // Standard output may be a program's result.
    Environment.setUnlessSet("UCX_LOG_FILE", "stderr");
    if (errorsOnly) {
      Environment.setUnlessSet("UCX_LOG_LEVEL", "error");
    }
  }

  /** JNA lists every place where it looked, one to a line. */
  private static String firstCause(Error error) {
    return error
        .toString()
        .lines()
        .filter(line -> !line.isBlank())
        .limit(2)
        .collect(Collectors.joining(" "));
  }
}
