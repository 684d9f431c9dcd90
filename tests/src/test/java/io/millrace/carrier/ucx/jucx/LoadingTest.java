package io.millrace.carrier.ucx.jucx;

import static io.millrace.testing.PeerProcess.DONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Settings;
import io.millrace.testing.Blocks;
import io.millrace.testing.ChildJvm;
import io.millrace.testing.Host;
import io.millrace.testing.Loopback;
import io.millrace.testing.PeerOptions;
import io.millrace.testing.PeerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting UCX on hosts that are short of something. */
class LoadingTest {

  @Test
  void namesTheCureWhereUcxIsMissing() throws Exception {
    try (Host host = new Host()) {
      host.run(
          "for file in $(ldconfig -p | awk '/libucp.so/ {print $NF}'); do"
              + " mount --bind /dev/null $file; done");
      try (PeerProcess peer = PeerProcess.with("home=").on(host, "127.0.0.1").launch()) {
        assertThat(peer.start("peer"))
            .contains("UCX could not be loaded", "libucp.so.0", "libucx0", Settings.HOME.key());
        assertThat(peer.child().finish()).isZero();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/no/such/ucx", "no-such/../ucx"})
  void namesTheFileThatAWrongHomeLacks(String home) throws Exception {
    try (PeerProcess peer = PeerProcess.with("home=" + home).launch()) {
      assertThat(peer.start("peer"))
          .contains(
              "UCX could not be loaded",
              Path.of(home, "lib/libucp.so.0").toAbsolutePath().normalize().toString(),
              Settings.HOME.key());
    }
  }

  @Test
  void loadsFromARelativeHome() throws Exception {
    Path home = Path.of("").toAbsolutePath().relativize(Path.of(Versions.home("1.22")));
    try (PeerProcess peer = PeerProcess.with("home=" + home).start("peer")) {
      assertThat(peer.descriptor().digest().entries().get("the UCX version")).startsWith("1.22.");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void namesTheDevicesThatExistWhenGivenAWrongOne(boolean sharedMemory) throws Exception {
    try (Host host = new Host();
        PeerProcess peer =
            PeerProcess.with("devices=eth9", "sharedMemory=" + sharedMemory)
                .on(host, "127.0.0.1")
                .launch()) {
      assertThat(peer.start("peer")).contains("[eth9]", "has [lo", Settings.DEVICES.key());
    }
  }

  @Test
  void namesTheSettingWhenNoDeviceHasTheAddress() throws Exception {
    try (Host host = new Host();
        PeerProcess peer = PeerProcess.with().on(host, "192.0.2.1").launch()) {
      assertThat(peer.start("peer")).contains("192.0.2.1", Settings.DEVICES.key());
    }
  }

  @Test
  @Tag(Loopback.UCX)
  void overTcpWorksWithATinyDevShmAndALowLockedMemoryLimit() throws Exception {
    try (Host host = new Host()) {
      host.run("mount -t tmpfs -o size=64k tmpfs /dev/shm");
      PeerOptions options =
          PeerProcess.with()
              .on(host, "127.0.0.1")
              .under("setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock")
              .under("prlimit", "--memlock=65536");
      try (PeerProcess server = options.start("server");
          PeerProcess reader = options.start("reader", server)) {
        assertThat(reader.fetch(server, Blocks.MANY)).isEqualTo(DONE);
        reader.finish();
        server.finish();
      }
    }
  }

  @Test
  @Tag(Loopback.UCX)
  void leavesABusyJvmItsSignals() throws Exception {
    List<String> plain = List.of("env", "--ignore-environment", "--default-signal=HUP");
    try (ChildJvm child = new ChildJvm(plain, BusyJvm.class, Map.of(), List.of())) {
      assertThat(child.readLine()).isEqualTo("handlers that changed: []");

      child.signal("HUP");

      assertThat(child.process().waitFor()).as("the JVM's own exit on SIGHUP").isEqualTo(129);
    }
  }
}
