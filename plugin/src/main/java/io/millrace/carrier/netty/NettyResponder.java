package io.millrace.carrier.netty;

import io.millrace.carrier.Completion;
import io.millrace.carrier.Part;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.DefaultFileRegion;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.PromiseCombiner;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.apache.spark.network.buffer.NettyManagedBuffer;
import org.apache.spark.network.protocol.ChunkFetchSuccess;
import org.apache.spark.network.protocol.StreamChunkId;

/** Writes one reply, as a chunk of Spark's protocol. */
record NettyResponder(Channel channel, StreamChunkId id) {
  /** The parts belong to the channel until {@code done}, and it closes their files. */
  void respond(List<Part> parts, Completion done) {
    try {
      // In one task, so that nothing else is written between the parts.
      channel.eventLoop().execute(() -> write(parts, done));
    } catch (RejectedExecutionException stopped) {
      parts.forEach(Part::discard);
      done.onComplete(false);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The listener has the result.
  private void write(List<Part> parts, Completion done) {
    PromiseCombiner writes = new PromiseCombiner(channel.eventLoop());
    for (Object message : messages(parts)) {
      // After a gap, the other parts would be taken for its bytes.
      writes.add(
          (Future<?>) channel.write(message).addListener(ChannelFutureListener.CLOSE_ON_FAILURE));
    }
    writes.finish(channel.newPromise().addListener(all -> done.onComplete(all.isSuccess())));
    channel.flush();
  }

  private List<Object> messages(List<Part> parts) {
    List<Object> body = new ArrayList<>();
    boolean hasFiles = false;
    for (Part part : parts) {
      body.add(toNetty(part));
      hasFiles |= part instanceof Part.InFile;
    }
    if (hasFiles) {
      body.add(0, header(parts));
      return body;
    }
    ByteBuf joined = Unpooled.wrappedBuffer(body.toArray(ByteBuf[]::new));
    return List.of(new ChunkFetchSuccess(id, new NettyManagedBuffer(joined)));
  }

  /**
   * What Spark's encoder writes before a body. That takes only one file for a body, and opens it by
   * name, when another version may have taken its place.
   */
  private ByteBuf header(List<Part> parts) {
    ChunkFetchSuccess reply = new ChunkFetchSuccess(id, null);
    int length = Long.BYTES + reply.type().encodedLength() + reply.encodedLength();
    ByteBuf header =
        Unpooled.buffer(length).writeLong(length + parts.stream().mapToLong(Part::length).sum());
    reply.type().encode(header);
    reply.encode(header);
    return header;
  }

  private static Object toNetty(Part part) {
    return part instanceof Part.InFile range
        ? new DefaultFileRegion(range.file(), range.offset(), range.length())
        : Unpooled.wrappedBuffer(((Part.InMemory) part).bytes());
  }
}
