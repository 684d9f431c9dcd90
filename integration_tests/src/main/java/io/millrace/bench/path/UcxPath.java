package io.millrace.bench.path;

import io.millrace.config.Settings;
import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Descriptor;
import io.millrace.membership.StaticDirectory;
import io.millrace.serve.ShuffleFiles;
import io.millrace.transport.Transport;
import io.millrace.transport.TransportBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Millrace, through its public API. */
public final class UcxPath implements DataPath {
  private static final Pattern TCP = Pattern.compile("tcp/.*");
  private static final Pattern SHARED_MEMORY = Pattern.compile("(posix|sysv|cma|knem|xpmem)/.*");
  private static final AtomicInteger STARTED = new AtomicInteger();

  private final PathName name;
  private final InetAddress host;
  private final Settings settings;

  public UcxPath(PathName name, Map<String, String> configuration, InetAddress host)
      throws IOException {
    this.name = name;
    this.host = host;
    this.settings = name.settings(configuration, host);
  }

  @Override
  public PathName name() {
    return name;
  }

  @Override
  public Server serve(Path directory) throws IOException {
    ShuffleFiles files = new ShuffleFiles(ShuffleFiles.Locator.in(directory), settings);
    return new UcxServer(builder("server").serve(files).start(), files);
  }

  @Override
  public Reader open(List<String> peers) throws IOException {
    List<Descriptor> descriptors = peers.stream().map(Descriptor::fromJson).toList();
    Transport transport = builder("reader").directory(StaticDirectory.of(descriptors)).start();
    return new UcxReader(name, transport, descriptors.stream().map(Descriptor::name).toList());
  }

  private TransportBuilder builder(String role) {
    return Transport.builder(
            role + "-" + ProcessHandle.current().pid() + "-" + STARTED.incrementAndGet())
        .host(host)
        .settings(settings);
  }

  private record UcxServer(Transport transport, ShuffleFiles files) implements Server {
    @Override
    public String address() {
      return transport.descriptor().toJson();
    }

    @Override
    public void forget(int shuffleId) {
      files.forgetShuffle(shuffleId);
    }

    @Override
    public void close() {
      transport.close();
      files.close();
    }
  }

  private record UcxReader(PathName name, Transport millrace, List<String> peers)
      implements Reader {
    @Override
    public void connect() throws IOException, InterruptedException {
      Task nothing = new Task(List.of(), 0, List.of());
      fetch(nothing, new Verifier(nothing));
    }

    @Override
    public void fetch(Task task, Verifier verifier) throws IOException, InterruptedException {
      List<Fetch> fetches = new ArrayList<>();
      try {
        for (int peer = 0; peer < peers.size(); peer++) {
          fetches.add(millrace.fetch(peers.get(peer), task.share(peer, peers.size()).blocks()));
        }
        for (int peer = 0; peer < peers.size(); peer++) {
          drain(fetches.get(peer), task.share(peer, peers.size()).start(), verifier);
        }
      } finally {
        fetches.forEach(Fetch::close);
      }
    }

    @Override
    public String transport() throws IOException {
      Set<String> used = millrace.state().transports();
      Pattern expected = name == PathName.UCX_SHM ? SHARED_MEMORY : TCP;
      if (used.isEmpty() || !used.stream().allMatch(expected.asMatchPredicate())) {
        throw new IOException(
            "The path %s runs on %s, so its figures would mislead. Check UCX_TLS, or leave it out with --paths."
                .formatted(name, used));
      }
      return String.join("+", used);
    }

    @Override
    public void close() {
      millrace.close();
    }

    private void drain(Fetch fetch, int start, Verifier verifier)
        throws IOException, InterruptedException {
      Outcome outcome = fetch.await(PATIENCE);
      while (outcome instanceof Chunk chunk) {
        ByteBuffer bytes = chunk.bytes();
        for (int i = 0; i < chunk.sliceCount(); i++) {
          Chunk.Slice slice = chunk.slice(i);
          verifier.accept(start + slice.block(), bytes.limit(bytes.position() + slice.length()));
        }
        outcome = fetch.await(PATIENCE);
      }
      if (!(outcome instanceof Outcome.Done)) {
        throw new IOException(
            "A fetch over %s ended as %s.%n%s".formatted(name, outcome, millrace.state()));
      }
    }
  }
}
