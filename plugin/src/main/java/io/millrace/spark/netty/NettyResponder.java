package io.millrace.spark.netty;

import io.millrace.fabric.Completion;
import io.millrace.rpc.Part;
import io.millrace.rpc.RpcService;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.DefaultFileRegion;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.PromiseCombiner;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.apache.spark.network.buffer.NettyManagedBuffer;
import org.apache.spark.network.protocol.ChunkFetchSuccess;
import org.apache.spark.network.protocol.StreamChunkId;

/** Writes one reply, as a chunk of Spark's protocol. */
record NettyResponder(Channel channel, StreamChunkId id) implements RpcService.Responder {
  @Override
  public void respond(List<Part> parts, Completion done) {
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
    List<Object> body = parts.stream().map(NettyResponder::toNetty).toList();
    if (body.stream().allMatch(ByteBuf.class::isInstance)) {
      ByteBuf joined = Unpooled.wrappedBuffer(body.toArray(ByteBuf[]::new));
      return List.of(new ChunkFetchSuccess(id, new NettyManagedBuffer(joined)));
    }
    return Stream.concat(Stream.of(header(parts)), body.stream()).toList();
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
        ? new Region(range)
        : Unpooled.wrappedBuffer(((Part.InMemory) part).bytes());
  }

  /** It leaves the file open, for other replies. */
  private static final class Region extends DefaultFileRegion {
    private final Part part;

    Region(Part.InFile part) {
      super(part.file(), part.offset(), part.length());
      this.part = part;
    }

    @Override
    protected void deallocate() {
      part.discard();
    }
  }
}
