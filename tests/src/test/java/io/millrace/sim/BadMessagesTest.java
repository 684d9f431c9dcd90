package io.millrace.sim;

import static io.millrace.testing.PatternBlocks.block;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.ucx.Link;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Descriptor;
import io.millrace.metrics.Counter;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Encoder;
import io.millrace.wire.Extent;
import io.millrace.wire.Header;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import io.millrace.wire.MessageType;
import io.millrace.wire.RequestId;
import io.millrace.wire.SliceRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each side does with messages that decode, but that a sound peer would never send. */
class BadMessagesTest {
  private static final BlockId BLOCK = block(100, 0);

  private final Cluster cluster = new Cluster(4);
  private final SimPeer real =
      cluster.start("real", spec -> spec.slowestRead = Duration.ofMillis(50));
  private final ScriptedPeer scripted = new ScriptedPeer(cluster);

  @AfterEach
  void everyPoolIsFullAgain() {
    cluster.assertSettled();
  }

  @Test
  void aServerRefusesARequestForMoreThanAWindow() throws IOException {
    actAsReader();

    scripted.send(
        1,
        new Message.TransferRequest(
            Collections.nCopies(3, new SliceRequest(BLOCK, 0, 0, Integer.MAX_VALUE))));

    assertThat(scripted.goodbye().reason()).contains("6442450941 bytes");
  }

  @Test
  void aServerFailsASliceThatLiesOutsideItsBlock() throws IOException {
    actAsReader();

    scripted.send(
        7,
        new Message.TransferRequest(
            List.of(new SliceRequest(BLOCK, 0, 0, 100), new SliceRequest(BLOCK, 0, 99, 2))));

    assertThat(scripted.last().requestId()).isEqualTo(7);
    assertThat((Message.Failure) scripted.last().message())
        .extracting("cause", "position")
        .containsExactly(Cause.BLOCK_UNREADABLE, 1);
    assertThat(scripted.offers).isZero();
  }

  @Test
  void aServerRefusesAControlMessagePastTheLimitWithoutReceivingIt() throws IOException {
    actAsReader();
    long before = real.count(Counter.CONTROL_BYTES_RECEIVED);

    scripted.send(
        Header.of(MessageType.METADATA_REQUEST, 0, 1),
        ByteBuffer.allocate(Limits.CONTROL_BYTES + 1),
        Link.Mode.RENDEZVOUS);

    assertThat(scripted.goodbye().reason()).contains("65537 bytes", "65536");
    assertThat(real.count(Counter.CONTROL_BYTES_RECEIVED)).isEqualTo(before);
  }

  @Test
  void aServerRefusesAFloodOfRequests() throws IOException {
    actAsReader();

    for (int i = 0; i < 100; i++) {
      scripted.send(i, new Message.MetadataRequest(List.of(BLOCK), PeerSpec.WINDOW));
    }

    assertThat(scripted.goodbye().reason()).contains("more than 64 requests");
  }

  @Test
  void aReaderRefusesAFirstWindowWithMoreBytesThanItsBlocks() {
    Reading reading = actAsServer();

    sendFirstWindow(scripted.last().requestId(), 0, List.of(new Extent(100, 0)), 101);

    assertThat(Verifier.failure(cluster.finish(reading)).cause()).isEqualTo(Cause.PROTOCOL_ERROR);
  }

  @Test
  void aReaderRefusesMetadataForAnotherNumberOfBlocks() {
    Reading reading = actAsServer();

    sendFirstWindow(
        scripted.last().requestId(), 0, List.of(new Extent(50, 0), new Extent(50, 0)), 100);

    assertThat(Verifier.failure(cluster.finish(reading)).cause()).isEqualTo(Cause.PROTOCOL_ERROR);
  }

  @ParameterizedTest
  @ValueSource(ints = {59, 61, PeerSpec.WINDOW + 1})
  void aReaderRefusesDataOfAnotherLengthThanItAskedFor(int length) {
    Reading reading = actAsServer();
    sendFirstWindow(scripted.last().requestId(), 0, List.of(new Extent(100, 0)), 40);

    scripted.send(
        Header.of(MessageType.DATA, 0, scripted.last().requestId()),
        ByteBuffer.allocate(length),
        Link.Mode.RENDEZVOUS);

    assertThat(Verifier.failure(cluster.finish(reading)).cause()).isEqualTo(Cause.PROTOCOL_ERROR);
    assertThat(reading.bytes()).isEqualTo(40);
  }

  @Test
  void aReaderRefusesAFailureThatBlamesABlockItDidNotAskFor() {
    Reading reading = actAsServer();

    scripted.send(scripted.last().requestId(), new Message.Failure(Cause.BLOCK_MISSING, 1, "gone"));

    assertThat(Verifier.failure(cluster.finish(reading)))
        .extracting("cause", "block")
        .containsExactly(Cause.PROTOCOL_ERROR, -1);
  }

  @Test
  void aReaderDropsStaleRepliesAndTakesTheRightOne() {
    Reading reading = actAsServer();
    RequestId id = RequestId.unpack(scripted.last().requestId());
    List<Extent> wrong = List.of(new Extent(7, 0));

    sendFirstWindow(
        new RequestId(id.connection() + 1, id.lane(), id.sequence()).pack(), 0, wrong, 7);
    sendFirstWindow(new RequestId(id.connection(), 9, id.sequence()).pack(), 0, wrong, 7);
    sendFirstWindow(
        new RequestId(id.connection(), id.lane(), id.sequence() + 1).pack(), 0, wrong, 7);
    sendFirstWindow(id.pack(), 5, wrong, 7);
    cluster.world.run(Duration.ofSeconds(1));
    sendFirstWindow(id.pack(), 0, List.of(new Extent(100, 0)), 100);

    assertThat(cluster.finish(reading)).isEqualTo(new Outcome.Done());
    assertThat(real.count(Counter.REPLIES_STALE)).isEqualTo(4);
  }

  private void actAsReader() throws IOException {
    cluster.world.run(Duration.ofMillis(10));
    scripted.dial(real);
    Descriptor server = real.descriptor();
    scripted.send(
        0,
        new Message.Hello(
            "app",
            "scripted",
            1,
            server.incarnation(),
            server.digest().fingerprint(),
            server.addressBytes(),
            Bytes.EMPTY));
    assertThat(scripted.last().message()).isInstanceOf(Message.Welcome.class);
  }

  private Reading actAsServer() {
    scripted.listenAs("scripted", real);
    Reading reading = real.read("scripted", List.of(BLOCK));
    assertThat(scripted.last().message()).isInstanceOf(Message.Hello.class);
    scripted.send(0, new Message.Welcome(Bytes.EMPTY));
    return reading;
  }

  private void sendFirstWindow(long requestId, int executor, List<Extent> extents, int bytes) {
    ByteBuffer window = ByteBuffer.allocate(1024);
    Encoder.writeLead(new Message.MetadataResponse(extents, ""), window);
    PatternBlocks.fill(BLOCK, 0, window.limit(window.position() + bytes));
    scripted.send(
        Header.of(MessageType.DATA, executor, requestId), window.flip(), Link.Mode.RENDEZVOUS);
  }
}
