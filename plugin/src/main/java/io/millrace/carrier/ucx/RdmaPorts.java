package io.millrace.carrier.ucx;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The RDMA ports that the kernel has, as UCX names them: "mlx5_0:1". This loads no native code. */
public final class RdmaPorts {
  private static final File CARDS = new File("/sys/class/infiniband");

  private RdmaPorts() {}

  public static List<String> all() {
    return children(CARDS)
        .flatMap(card -> children(new File(CARDS, card + "/ports")).map(port -> card + ":" + port))
        .toList();
  }

  /** Whether one of them has a link. A container may see its host's cards, and have none. */
  public static boolean anyIsActive() {
    return new File("/dev/infiniband").exists() && all().stream().anyMatch(RdmaPorts::isActive);
  }

  private static boolean isActive(String port) {
    try {
      return Files.readString(CARDS.toPath().resolve(port.replace(":", "/ports/") + "/state"))
          .contains("ACTIVE");
    } catch (IOException e) {
      return false;
    }
  }

  private static Stream<String> children(File directory) {
    return Stream.ofNullable(directory.list()).flatMap(Arrays::stream).sorted();
  }
}
