package io.millrace.serve;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** The offsets in an index file: where each partition starts, and where the last one ends. */
sealed interface Index {
  long count();

  long offset(int position) throws IOException;

  record InMemory(LongBuffer offsets) implements Index {
    static InMemory read(Path file) throws IOException {
      return new InMemory(ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer());
    }

    @Override
    public long count() {
      return offsets.capacity();
    }

    @Override
    public long offset(int position) {
      return offsets.get(position);
    }
  }

  /** For an index that would not stay in the cache. Spark has no limit on partitions. */
  record OnDisk(Path file, Stamp stamp) implements Index {
    @Override
    public long count() {
      return stamp.size() / Long.BYTES;
    }

    @Override
    public long offset(int position) throws IOException {
      try (FileChannel channel = FileChannel.open(file)) {
        stamp.requireOf(file);
        channel.position((long) position * Long.BYTES);
        return new DataInputStream(Channels.newInputStream(channel)).readLong();
      }
    }
  }
}
