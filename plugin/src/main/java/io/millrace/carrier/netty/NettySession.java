package io.millrace.carrier.netty;

import io.millrace.carrier.Completion;
import io.millrace.carrier.LoopContext;
import io.millrace.carrier.Part;
import io.millrace.carrier.PeerWork;
import io.millrace.carrier.Session;
import io.millrace.log.Loggers;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.wire.Cause;
import io.millrace.wire.Decoder;
import io.millrace.wire.Encoder;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.MessageType;
import io.millrace.wire.ProtocolException;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.spark.network.protocol.StreamChunkId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** A session of the Netty carrier. Whoever Spark's bootstraps have let in may ask. */
final class NettySession implements Session {
  /** In front of a request: its id, the server's incarnation, and its type. */
  static final int HEAD_BYTES = 2 * Long.BYTES + 1;

  private static final Logger LOG = Loggers.of(NettySession.class);

  private final LoopContext context;
  private final Channel channel;
  private final boolean sendsFiles;
  private final Handler handler;
  private boolean opened;
  private boolean closed;
  private int outstanding;

  NettySession(LoopContext context, Channel channel, boolean sendsFiles, Handler handler) {
    this.context = context;
    this.channel = channel;
    this.sendsFiles = sendsFiles;
    this.handler = handler;
    SendDeadline.watch(channel, context.timeout());
  }

  /** For the channel's thread. The bytes are valid only during the call. */
  void onRequest(ByteBuffer bytes) {
    PeerWork decoding =
        () -> {
          boolean whole = bytes.remaining() >= HEAD_BYTES;
          long id = whole ? bytes.getLong() : 0;
          if (!whole || bytes.getLong() != context.self().incarnation()) {
            throw new ProtocolException("a request for another process");
          }
          Message message = Decoder.read(MessageType.ofCode(bytes.get()), bytes);
          if (!(message instanceof Message.Request request)) {
            throw new ProtocolException("a %s that was sent to a server".formatted(message.type()));
          }
          onLoop(() -> serve(id, request));
        };
    decoding.runOr(why -> onLoop(() -> close(why)), context.metrics());
  }

  /** For the channel's thread, after the last request. */
  void onGone() {
    onLoop(() -> close(new Failure(Cause.CONNECTION_LOST, "it has gone")));
  }

  @Override
  public String reader() {
    return String.valueOf(channel.remoteAddress());
  }

  @Override
  public @Nullable Executor fileSender() {
    return sendsFiles ? channel.eventLoop() : null;
  }

  @Override
  public void reply(long requestId, Message message) {
    send(
        requestId, message.type(), List.of(new Part.InMemory(Encoder.encode(message))), sent -> {});
  }

  @Override
  public void reply(long requestId, Window window, Packed packed, Completion done) {
    send(
        requestId,
        MessageType.DATA,
        packed.parts(),
        sent -> {
          if (sent) {
            count(packed);
          }
          done.onComplete(sent);
        });
  }

  @Override
  public int outstanding() {
    return outstanding;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Each reply under way hears of it.
  public void close(Failure why) {
    if (!closed) {
      closed = true;
      LOG.debug("Reader {}: {}.", reader(), why.reason());
      channel.close();
      handler.onClosed(this);
    }
  }

  private void serve(long id, Message.Request request) throws ProtocolException {
    if (closed) {
      return;
    }
    if (!opened) {
      opened = true;
      handler.onOpened(this);
    }
    outstanding++;
    handler.onRequest(this, id, request);
  }

  private void send(long requestId, MessageType type, List<Part> body, Completion done) {
    List<Part> parts = new ArrayList<>();
    parts.add(new Part.InMemory(ByteBuffer.wrap(new byte[] {(byte) type.code()})));
    parts.addAll(body);
    new NettyResponder(channel, new StreamChunkId(requestId, 0))
        .respond(
            parts,
            sent ->
                onLoop(
                    () -> {
                      outstanding--;
                      if (!sent) {
                        close(new Failure(Cause.CONNECTION_LOST, "a reply could not be sent"));
                      }
                      done.onComplete(sent);
                    }));
  }

  private void count(Packed packed) {
    context.metrics().add(Counter.NETTY_CARRIER_BYTES_SENT, packed.blockBytes());
    for (Part part : packed.parts()) {
      if (part instanceof Part.InFile) {
        context.metrics().add(Counter.SENDFILE_BYTES_SENT, part.length());
      }
    }
  }

  private void onLoop(PeerWork work) {
    context.loop().execute(() -> work.runOr(this::close, context.metrics()));
  }
}
