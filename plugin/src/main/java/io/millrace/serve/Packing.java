package io.millrace.serve;

import io.millrace.rpc.Part;
import io.millrace.wire.Limits;
import io.millrace.wire.SliceRequest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reply's slices. Each has its place from the start, so threads may add them in any order. */
final class Packing {
  private final BlockStore store;
  private final List<SliceRequest> slices;
  private final ByteBuffer window;
  private final boolean sendsFiles;

  /** Where each slice starts in the window, and then where the last one ends. */
  private final int[] starts;

  /** The slices that take no room in the window. */
  private final @Nullable Part[] apart;

  /** The reply starts with what the window already holds. */
  Packing(BlockStore store, List<SliceRequest> slices, ByteBuffer window, boolean sendsFiles) {
    this.store = store;
    this.slices = slices;
    this.window = window;
    this.sendsFiles = sendsFiles;
    apart = new Part[slices.size()];
    starts = new int[slices.size() + 1];
    starts[0] = window.position();
    for (int i = 0; i < slices.size(); i++) {
      starts[i + 1] = starts[i] + (staysApart(slices.get(i)) ? 0 : slices.get(i).length());
    }
  }

  void add(int index) throws IOException {
    SliceRequest slice = slices.get(index);
    if (!staysApart(slice)) {
      read(slice, window.slice(starts[index], slice.length()));
    } else if (store instanceof ShuffleFiles files) {
      apart[index] = files.lend(slice);
    } else {
      ByteBuffer copy = ByteBuffer.allocate(slice.length());
      read(slice, copy);
      apart[index] = new Part.InMemory(copy.flip());
    }
  }

  /** Hands over the reply, once every slice has been added. */
  List<Part> parts() {
    List<Part> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < slices.size(); i++) {
      Part part = apart[i];
      if (part != null) {
        addPacked(start, starts[i], parts);
        parts.add(part);
        start = starts[i];
      }
    }
    addPacked(start, starts[slices.size()], parts);
    return parts;
  }

  void discard() {
    for (Part part : apart) {
      if (part != null) {
        part.discard();
      }
    }
  }

  private boolean staysApart(SliceRequest slice) {
    return sendsFiles && slice.length() >= Limits.FILE_SLICE_BYTES;
  }

  private void addPacked(int start, int end, List<Part> parts) {
    if (end > start) {
      parts.add(new Part.InMemory(window.slice(start, end - start)));
    }
  }

  private void read(SliceRequest slice, ByteBuffer target) throws IOException {
    if (slice.length() > 0) {
      store.read(slice, target);
    }
    // What the store left unfilled would be another request's bytes.
    if (target.position() != slice.length()) {
      throw new EOFException("the store did not fill the slice");
    }
  }
}
