package io.millrace.tools.path;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One way to move shuffle blocks between processes. Scenarios know no more than this of any. */
public interface DataPath {
  /** A guard against hangs, far above any time that is measured. */
  Duration PATIENCE = Duration.ofMinutes(1);

  String name();

  /** Serves the shuffle files in a directory. */
  Server serve(Path directory) throws IOException;

  /** Starts a reader, not yet connected, for the servers with these {@link Server#address}es. */
  Reader open(List<String> peers) throws IOException;

  interface Server extends Closeable {
    /** One line of text. */
    String address();

    /** Drops what is cached of a deleted shuffle. */
    default void forget(int shuffleId) {}
  }

  interface Reader extends Closeable {
    /** Connects to every peer. */
    void connect() throws IOException, InterruptedException;

    /** Gives all of a task's bytes to the verifier, on the calling thread. */
    void fetch(Task task, Verifier verifier) throws IOException, InterruptedException;

    /**
     * What the connections really use.
     *
     * @throws IOException if that is not what the path's name says
     */
    String transport() throws IOException;
  }
}
