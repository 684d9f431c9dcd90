package io.millrace.tools.servers;

import io.millrace.tools.path.DataPath;
import io.millrace.tools.path.Shape;
import io.millrace.tools.path.Shuffle;
import java.io.Closeable;
import java.io.IOException;

/** The processes that a benchmark reads from. All hold the same shuffles. */
public interface Servers extends Closeable {

  /** How many to read from at once, unless the user says otherwise. */
  int count();

  /** The address of a path's server. They are numbered from 0. */
  String address(DataPath path, int server) throws IOException, InterruptedException;

  /** Makes them hold a shuffle. */
  Shuffle provide(Shape shape) throws IOException;

  /** Removes a shuffle, as Spark's cleaner would. */
  void remove(Shuffle shuffle) throws IOException;
}
