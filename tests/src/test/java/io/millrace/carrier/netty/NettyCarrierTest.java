package io.millrace.carrier.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.config.Ports;
import io.millrace.config.Settings;
import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.loop.Clock;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Phase;
import io.millrace.membership.Registry;
import io.millrace.metrics.Counter;
import io.millrace.serve.BlockStore;
import io.millrace.serve.ShuffleFiles;
import io.millrace.testing.Await;
import io.millrace.testing.Blocks;
import io.millrace.testing.Loopback;
import io.millrace.testing.Netty;
import io.millrace.testing.PatternBlocks;
import io.millrace.testing.Verifier;
import io.millrace.transport.Transport;
import io.millrace.wire.BlockId;
import io.millrace.wire.Cause;
import io.millrace.wire.SliceRequest;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.traffic.ChannelTrafficShapingHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.network.client.TransportClientBootstrap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

/** The Netty carrier alone, on real sockets and files. */
class NettyCarrierTest {
  private static final Blocks SMALL = new Blocks(1, 2000, 700);
  private static final Blocks LARGE = new Blocks(1, 4, 9_000_001);
  private static final String SECRET = "the secret";

  private final Registry directory = new Registry(Settings.defaults(), Clock.SYSTEM);
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  @TempDir Path files;

  @BeforeEach
  void writeFiles() throws IOException {
    SMALL.write(locator());
    LARGE.write(locator());
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }

  @Test
  void smallSlicesArePackedAndLargeOnesLeaveFromTheirFiles() throws Exception {
    Transport server = start("server", Netty.plain());
    Transport reader = start("reader", Netty.plain());

    Verifier.fetchAll(reader, "server", SMALL.ids());
    Loopback.awaitFullPool(server);
    assertThat(server.metrics().get(Counter.NETTY_CARRIER_BYTES_SENT)).isEqualTo(2000 * 700);
    assertThat(server.metrics().get(Counter.SENDFILE_BYTES_SENT)).isZero();
    assertThat(reader.metrics().get(Counter.WINDOWS_RECEIVED)).isLessThan(5);

    Verifier.fetchAll(reader, "server", mixed());
    Loopback.awaitFullPool(server);
    assertThat(server.metrics().get(Counter.SENDFILE_BYTES_SENT))
        .isBetween(35_000_000L, 36_000_004L);
  }

  @Test
  void abandonedFetchesLeaveNoFileOpenAndNoWindowTaken() throws Exception {
    ShuffleFiles store = new ShuffleFiles(locator(), Settings.defaults());
    Transport server = start("server", store, Netty.plain());
    Transport reader = start("reader", Netty.plain());
    for (int i = 0; i < 30; i++) {
      try (Fetch fetch = reader.fetch("server", LARGE.ids())) {
        assertThat(new Verifier(LARGE.ids()).step(fetch)).isInstanceOf(Chunk.class);
      }
    }

    Loopback.awaitFullPool(reader);
    Await.until(
        "no file is open but those of the cache",
        () -> {
          store.forgetShuffle(LARGE.shuffle());
          return openFiles() == 0;
        });
    Loopback.awaitFullPool(server);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NIO", "EPOLL"})
  void anIdleConnectionHoldsNoBuffer(String mode) throws Exception {
    UnpooledByteBufAllocator memory = new UnpooledByteBufAllocator(true);
    TransportClientBootstrap counted = (client, channel) -> channel.config().setAllocator(memory);
    NettySettings settings =
        new NettySettings(
            Netty.conf(Map.of("spark.shuffle.io.mode", mode)), List.of(), List.of(counted));
    start("server", settings);
    Transport reader = start("reader", settings);

    // Twice, since a reply may happen to end with its buffer.
    for (List<BlockId> blocks : List.of(mixed(), LARGE.ids())) {
      Verifier.fetchAll(reader, "server", blocks);
      Await.until("no buffer is held", () -> memory.metric().usedDirectMemory() == 0);
    }
  }

  /** So a large block changes its thread four times, as in Spark, and a packed one six times. */
  @Test
  void largeSlicesAreServedOnTheThreadThatHasTheirRequestAndNoLoopHasAThread() throws Exception {
    Set<String> threads = ConcurrentHashMap.newKeySet();
    BlockStore store = Mockito.spy(new PatternBlocks());
    Mockito.doAnswer(
            call -> {
              if (call.<SliceRequest>getArgument(0).offset() > 0) {
                threads.add(Thread.currentThread().getName());
              }
              return call.callRealMethod();
            })
        .when(store)
        .read(Mockito.any(), Mockito.any());
    start("server", store, Netty.plain());

    Verifier.fetchAll(start("reader", Netty.plain()), "server", PatternBlocks.blocks(1, 9_000_000));

    assertThat(threads).singleElement().asString().startsWith("shuffle-server");
    assertThat(Thread.getAllStackTraces().keySet())
        .extracting(Thread::getName)
        .doesNotContain("millrace-fetch", "millrace-serve");
  }

  @Test
  void aReaderThatTakesNoMoreBytesLosesItsConnectionAndItsWindows() throws Exception {
    Transport server = start("server", Netty.plain(), "timeout=500ms");
    CompletableFuture<Channel> socket = new CompletableFuture<>();
    NettySettings watched =
        new NettySettings(
            Netty.conf(Map.of("spark.shuffle.io.receiveBuffer", "4096")),
            List.of(),
            List.of((client, channel) -> socket.complete(channel)));
    Transport reader = start("reader", watched);
    Verifier.fetchAll(reader, "server", List.of());
    try (Fetch fetch = reader.prefetch("server", LARGE.ids())) {
      Await.until(
          "the first window is there", () -> reader.metrics().get(Counter.WINDOWS_RECEIVED) == 1);
      socket.join().config().setAutoRead(false);
      fetch.readAhead();

      Await.until("the server has given up", () -> server.state().readers().isEmpty());
      Loopback.awaitFullPool(server);
    }
  }

  @Test
  void aSlowLinkIsNoSilence() throws Exception {
    start("server", Netty.plain(), "timeout=500ms");
    TransportClientBootstrap limit =
        (client, channel) ->
            channel.pipeline().addFirst(new ChannelTrafficShapingHandler(0, 6_000_000, 20));
    NettySettings slow =
        new NettySettings(
            Netty.conf(Map.of("spark.shuffle.io.receiveBuffer", "65536")),
            List.of(),
            List.of(limit));

    Verifier.fetchAll(start("reader", slow, "timeout=500ms"), "server", LARGE.ids().subList(0, 2));
  }

  @Test
  void anotherProcessOnAServersPortServesNothingInItsName() throws Exception {
    Transport stranger = start("stranger", Netty.plain());
    Descriptor now = stranger.descriptor();
    directory
        .publish(
            new Descriptor(
                "server", now.host(), 1, now.protocolVersion(), "", now.digest(), now.nettyPort()))
        .join();
    directory.announce("server", 1, Phase.READY);

    Outcome end = Verifier.fetch(start("reader", Netty.plain()), "server", SMALL.ids());

    assertThat(Verifier.failure(end).cause()).isEqualTo(Cause.CONNECTION_LOST);
    assertThat(stranger.metrics().get(Counter.NETTY_CARRIER_BYTES_SENT)).isZero();
  }

  @Test
  void anotherWindowSizeIsRefusedWithBothValues() throws Exception {
    start("server", Netty.plain(), "windowSize=128k");

    Outcome end = Verifier.fetch(start("reader", Netty.plain()), "server", SMALL.ids());

    assertThat(Verifier.failure(end).message()).contains("131072 there and 1048576 here");
  }

  @Test
  void aFileThatIsReplacedInsideABlockIsNotSent() throws Exception {
    ShuffleFiles store = new ShuffleFiles(locator(), Settings.defaults());
    start("server", store, Netty.plain());
    Transport reader = start("reader", Netty.plain());
    Verifier verifier = new Verifier(LARGE.ids());
    try (Fetch fetch = reader.fetch("server", LARGE.ids())) {
      verifier.step(fetch);
      Path data = locator().dataFile(LARGE.shuffle(), LARGE.length());
      Path zeros = Files.write(files.resolve("zeros"), new byte[(int) Files.size(data)]);
      Files.move(zeros, data, StandardCopyOption.REPLACE_EXISTING);
      // Until the server notices, it rightly sends the old file.
      store.forgetMap(LARGE.shuffle(), LARGE.length());

      assertThat(Verifier.failure(verifier.drain(fetch)).cause()).isEqualTo(Cause.BLOCK_UNREADABLE);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"spark.network.crypto.enabled", "spark.authenticate.enableSaslEncryption"})
  void underEncryptionEverySliceIsPacked(String key) throws Exception {
    NettySettings encrypted = Netty.secured(SECRET, Map.of(key, "true"));
    Transport server = start("server", encrypted);

    Verifier.fetchAll(start("reader", encrypted), "server", mixed().subList(0, 1002));

    Loopback.awaitFullPool(server);
    assertThat(server.metrics().get(Counter.NETTY_CARRIER_BYTES_SENT)).isGreaterThan(9_000_000);
    assertThat(server.metrics().get(Counter.SENDFILE_BYTES_SENT)).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.authenticate",
        "spark.network.crypto.enabled",
        "spark.authenticate.enableSaslEncryption"
      })
  void aReaderWithoutTheSecretGetsNothing(String key) throws Exception {
    Map<String, String> settings = Map.of(key, "true");
    Transport server = start("server", Netty.secured(SECRET, settings));

    NettySettings guessing = Netty.secured("a guess", settings);
    NettySettings silent = new NettySettings(guessing.transport(), List.of(), List.of());
    for (NettySettings stranger : List.of(silent, guessing)) {
      Transport reader = start("stranger-" + open.size(), stranger, "timeout=1s");
      Outcome end = Verifier.fetch(reader, "server", SMALL.ids());
      // Spark drops a request that comes in place of a handshake, and refuses a wrong handshake.
      assertThat(Verifier.failure(end).cause()).isIn(Cause.TIMED_OUT, Cause.CONNECTION_LOST);
    }

    assertThat(server.state().readers()).isEmpty();
    assertThat(server.metrics().get(Counter.NETTY_CARRIER_BYTES_SENT)).isZero();
    Verifier.fetchAll(start("member", Netty.secured(SECRET, settings)), "server", SMALL.ids());
  }

  @Test
  void itKeepsToItsPortsAndSaysWhenAllAreTaken() throws IOException {
    int taken = start("first", Netty.plain()).descriptor().nettyPort();

    assertThatThrownBy(
            () ->
                new NettyCarrier(Netty.plain(), "127.0.0.1", Optional.of(new Ports(taken, taken))))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("ports %d-%d of spark.shuffle.ucx.portRange", taken, taken);
  }

  /** Small blocks on both sides of each large one. */
  private static List<BlockId> mixed() {
    List<BlockId> blocks = new ArrayList<>(SMALL.ids());
    for (int i = LARGE.count() - 1; i >= 0; i--) {
      blocks.add(1000 + 3 * i, LARGE.ids().get(i));
    }
    return blocks;
  }

  private long openFiles() throws IOException {
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      return links.filter(this::leadsToAShuffleFile).count();
    }
  }

  private boolean leadsToAShuffleFile(Path link) {
    try {
      return Files.readSymbolicLink(link).startsWith(files);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  private ShuffleFiles.Locator locator() {
    return ShuffleFiles.Locator.in(files);
  }

  private Transport start(String name, NettySettings settings, String... overrides)
      throws IOException {
    return start(name, new ShuffleFiles(locator(), Settings.defaults()), settings, overrides);
  }

  private Transport start(
      String name, BlockStore store, NettySettings settings, String... overrides)
      throws IOException {
    NettyCarrier network = Netty.carrier(settings);
    open.push(network);
    if (store instanceof ShuffleFiles closeable) {
      open.push(closeable);
    }
    Transport transport =
        Loopback.peer(name, directory, overrides)
            .serve(store)
            .netty(network, network.port())
            .startWithoutUcx();
    open.push(transport);
    return transport;
  }
}
