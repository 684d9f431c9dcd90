package io.millrace.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StaticDirectoryTest {
  private static final Descriptor A =
      RegistryTest.descriptor("a \"quoted\"\nname ${HOME}", Long.MIN_VALUE);
  private static final Descriptor B = RegistryTest.descriptor("größe", Long.MAX_VALUE);

  @TempDir Path directory;

  @Test
  void readsAListAsPeopleSaveIt() throws IOException {
    String text = "\uFEFF# peers\r\n\r\n  " + A.toJson() + " \r\n" + B.toJson();

    StaticDirectory peers =
        StaticDirectory.read(Files.writeString(directory.resolve("peers"), text));

    assertThat(peers.lookup(A.name()).join()).isEqualTo(new Listing.Ready(A, Health.SERVING));
    assertThat(peers.lookup(B.name()).join()).isEqualTo(new Listing.Ready(B, Health.SERVING));
    assertThat(peers.lookup("c").join()).isEqualTo(new Listing.NotReady());
  }

  @Test
  void refusesAnEmptyListAndAnIncarnationThatWasRounded() throws IOException {
    Path empty = Files.writeString(directory.resolve("empty"), "\n");
    String rounded = B.toJson().replace("\"" + Long.MAX_VALUE + "\"", "9.223372036854776E18");

    assertThatThrownBy(() -> StaticDirectory.read(empty)).hasMessageContaining("lists no peers");
    assertThatThrownBy(() -> Descriptor.fromJson(rounded))
        .hasMessageContaining("9.223372036854776E18");
  }

  @ParameterizedTest
  @ValueSource(strings = {"host-b:1234", "{\"name\":\"b\"}", "[1]"})
  void namesTheLineThatIsNoDescriptor(String line) throws IOException {
    Path file = Files.writeString(directory.resolve("peers"), A.toJson() + "\n" + line + "\n");

    assertThatThrownBy(() -> StaticDirectory.read(file))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("peers, line 2");
  }
}
