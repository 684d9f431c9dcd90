package io.millrace.sim;

import static io.millrace.testing.PatternBlocks.blocks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.ucx.Secret;
import io.millrace.fetch.Outcome;
import io.millrace.metrics.Counter;
import io.millrace.testing.Verifier;
import io.millrace.transport.SimPeer;
import io.millrace.wire.BlockId;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Who gets blocks, and who does not. */
class HandshakeTest {
  private static final byte[] KEY = "correct horse battery".getBytes(UTF_8);
  private static final List<BlockId> BLOCKS = blocks(3, 100);
  private static final Message REQUEST = new Message.MetadataRequest(BLOCKS, PeerSpec.WINDOW);

  private final Cluster cluster = new Cluster(3);
  private final SimPeer server = cluster.start("server", spec -> spec.secret = new Secret(KEY));
  private final List<Message> overheard = new ArrayList<>();

  @AfterEach
  void everyPoolIsFullAgain() {
    cluster.assertSettled();
  }

  @Test
  void bothSidesProveTheSecretAndItNeverTravels() {
    StringBuilder traffic = new StringBuilder();
    cluster.network.setTap((header, body) -> traffic.append(UTF_8.decode(body)).length() > 0);

    assertThat(cluster.finish(withKey("reader").read("server", BLOCKS)))
        .isEqualTo(new Outcome.Done());

    assertThat(traffic).contains("reader").doesNotContain("correct horse");
  }

  @Test
  void aReaderWithAnotherSecretOrNoneOrOfAnotherApplicationGetsNothing() {
    Map<String, Consumer<PeerSpec>> readers =
        Map.of(
            "did not prove", spec -> spec.secret = new Secret("wrong".getBytes(UTF_8)),
            "the reader has none", spec -> {},
            "belongs to the application other",
                spec -> {
                  spec.secret = new Secret(KEY);
                  spec.application = "other";
                });

    readers.forEach(
        (reason, spec) -> {
          Outcome.Failed failed =
              Verifier.failure(cluster.finish(cluster.start(reason, spec).read("server", BLOCKS)));
          assertThat(failed.cause()).isEqualTo(Cause.REFUSED);
          assertThat(failed.message()).contains(reason);
        });

    assertThat(server.count(Counter.HANDSHAKES_REFUSED)).isEqualTo(3);
    assertThat(server.count(Counter.RENDEZVOUS_BYTES_SENT)).isZero();
  }

  @Test
  void aReaderRefusesAServerWithoutTheSecret() {
    cluster.start("open");

    Outcome.Failed failed =
        Verifier.failure(cluster.finish(withKey("reader").read("open", BLOCKS)));

    assertThat(failed.message()).contains("it did not prove the application's secret");
  }

  @Test
  void aReaderRefusesItsOwnProofSentBack() {
    SimPeer reader = withKey("reader");
    ScriptedPeer mirror = new ScriptedPeer(cluster);
    mirror.listenAs("mirror", reader);
    Reading reading = reader.read("mirror", BLOCKS);
    mirror.send(0, new Message.Challenge(((Message.Hello) mirror.last().message()).nonce()));
    mirror.send(0, new Message.Welcome(((Message.Proof) mirror.last().message()).hmac()));

    assertThat(Verifier.failure(cluster.finish(reading)).cause()).isEqualTo(Cause.REFUSED);
  }

  @Test
  void aRecordedHandshakeIsGoodOnlyOnce() throws IOException {
    overhearAHandshake();
    ScriptedPeer replay = greetWith(overheard(Message.Hello.class));

    replay.send(0, overheard(Message.Proof.class));

    assertThat(replay.goodbye().cause()).isEqualTo(Cause.REFUSED);
  }

  @Test
  void noBlockGoesOutBeforeTheProof() throws IOException {
    overhearAHandshake();
    ScriptedPeer hasty = greetWith(overheard(Message.Hello.class));

    hasty.send(1, REQUEST);

    assertThat(hasty.goodbye().cause()).isEqualTo(Cause.PROTOCOL_ERROR);
    assertThat(hasty.offers).isZero();
  }

  @Test
  void aHandshakeThatIsNeverFinishedIsClosed() throws IOException {
    overhearAHandshake();
    ScriptedPeer idle = greetWith(overheard(Message.Hello.class));

    cluster.world.run(Duration.ofSeconds(13));

    assertThat(idle.goodbye().cause()).isEqualTo(Cause.TIMED_OUT);
  }

  @Test
  void aRequestWithoutAHelloOrAHelloWithAnotherDigestIsNotEvenDialledBack() throws IOException {
    ScriptedPeer stranger = new ScriptedPeer(cluster);
    stranger.dial(server);
    cluster.world.run(Duration.ofMillis(10));

    stranger.send(1, REQUEST);
    stranger.send(
        0,
        new Message.Hello(
            "app",
            "x",
            1,
            server.descriptor().incarnation(),
            "other",
            new Bytes(KEY),
            Bytes.EMPTY));
    cluster.world.run(Duration.ofSeconds(1));

    assertThat(server.count(Counter.PROTOCOL_ERRORS)).isOne();
    assertThat(server.count(Counter.HANDSHAKES_REFUSED)).isOne();
    assertThat(cluster.network.openLinks()).isOne();
  }

  private SimPeer withKey(String name) {
    return cluster.start(name, spec -> spec.secret = new Secret(KEY));
  }

  private void overhearAHandshake() {
    ScriptedPeer listener = new ScriptedPeer(cluster);
    cluster.network.setTap(
        (header, body) -> {
          listener.onEager(header, body);
          return true;
        });
    assertThat(cluster.finish(withKey("reader").read("server", List.of())))
        .isEqualTo(new Outcome.Done());
    cluster.network.setTap((header, body) -> true);
    listener.received.forEach(each -> overheard.add(each.message()));
  }

  private Message overheard(Class<? extends Message> type) {
    return overheard.stream().filter(type::isInstance).findFirst().orElseThrow();
  }

  private ScriptedPeer greetWith(Message hello) throws IOException {
    ScriptedPeer peer = new ScriptedPeer(cluster);
    peer.dial(server);
    peer.send(0, hello);
    assertThat(peer.last().message()).isInstanceOf(Message.Challenge.class);
    return peer;
  }
}
