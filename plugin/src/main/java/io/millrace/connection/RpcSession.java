package io.millrace.connection;

import static java.util.Objects.requireNonNull;

import io.millrace.fabric.Completion;
import io.millrace.log.Loggers;
import io.millrace.memory.Window;
import io.millrace.metrics.Counter;
import io.millrace.rpc.Part;
import io.millrace.rpc.RpcService;
import io.millrace.wire.Cause;
import io.millrace.wire.Encoder;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.MessageType;
import io.millrace.wire.RpcFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;

/** A session of the Netty carrier. Whoever the network has let in may ask. */
final class RpcSession extends Session {
  private static final Logger LOG = Loggers.of(RpcSession.class);

  private final LoopContext context;
  private final RpcService.Caller caller;
  private final boolean sendsFiles;
  private final Handler handler;
  private final Map<Long, RpcService.Responder> unanswered = new HashMap<>();
  private final Set<Long> sending = new LinkedHashSet<>();
  private final Silence silence = new Silence();
  private long lastRequest;
  private State state = State.OPEN;

  RpcSession(LoopContext context, RpcService.Caller caller, boolean sendsFiles, Handler handler) {
    this.context = context;
    this.caller = caller;
    this.sendsFiles = sendsFiles;
    this.handler = handler;
  }

  @Override
  public String reader() {
    return caller.toString();
  }

  @Override
  public State state() {
    return state;
  }

  @Override
  public boolean sendsFiles() {
    return sendsFiles;
  }

  /**
   * One is sent while two are read, and the socket's buffer covers the round trip. More reads only
   * end together, and keep the sending thread from a core until then.
   */
  @Override
  public int mostWindows() {
    return 3;
  }

  @Override
  public void reply(long requestId, Message message) {
    send(
        requestId, message.type(), List.of(new Part.InMemory(Encoder.encode(message))), sent -> {});
  }

  @Override
  public void reply(long requestId, Window window, Packed packed, Completion done) {
    int inFiles =
        packed.parts().stream().filter(Part.InFile.class::isInstance).mapToInt(Part::length).sum();
    send(
        requestId,
        MessageType.DATA,
        packed.parts(),
        sent -> {
          if (sent) {
            context.metrics().add(Counter.NETTY_CARRIER_BYTES_SENT, packed.blockBytes());
            context.metrics().add(Counter.SENDFILE_BYTES_SENT, inFiles);
          }
          done.onComplete(sent);
        });
  }

  @Override
  public int outstanding() {
    return unanswered.size() + sending.size();
  }

  void onRequest(Message.Request request, RpcService.Responder responder) {
    if (state == State.OPEN) {
      guard(
          () -> {
            requireRoom();
            unanswered.put(++lastRequest, responder);
            handler.onRequest(this, lastRequest, request);
          });
    }
  }

  /** A send has a deadline, or a frozen reader would pin its window for ever. */
  @Override
  void tick() {
    if (silence.measure(sending, context.now()) >= context.timeout()) {
      close(
          new Failure(
              Cause.TIMED_OUT, "a reply stood still for " + Silence.inWords(context.timeout())));
    }
  }

  @Override
  void close(Failure why) {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      LOG.debug("Reader {}: {}.", caller, why.reason());
      caller.close();
      handler.onClosed(this);
    }
  }

  private void send(long requestId, MessageType type, List<Part> body, Completion done) {
    List<Part> parts = new ArrayList<>(List.of(new Part.InMemory(RpcFormat.tag(type))));
    parts.addAll(body);
    sending.add(requestId);
    requireNonNull(unanswered.remove(requestId))
        .respond(parts, sent -> context.loop().execute(() -> onSent(requestId, sent, done)));
  }

  private void onSent(long requestId, boolean sent, Completion done) {
    sending.remove(requestId);
    if (!sent) {
      close(new Failure(Cause.CONNECTION_LOST, "a reply could not be sent"));
    }
    guard(() -> done.onComplete(sent));
  }

  private void guard(Step step) {
    step.runOr(this::close, context.metrics());
  }
}
