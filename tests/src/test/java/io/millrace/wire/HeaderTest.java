package io.millrace.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeaderTest {

  @ParameterizedTest
  @CsvSource({
    "0, 0, 0, 0, 0000000000000000",
    "255, 0, 0, 0, ff00000000000000",
    "0, 255, 0, 0, 00ff000000000000",
    "0, 0, 65535, 0, 0000ffff00000000",
    "0, 0, 0, -1, 00000000ffffffff",
    "0, 0, 0, -2147483648, 0000000080000000",
    "0, 0, 0, 2147483647, 000000007fffffff",
    "1, 1, 1, 1, 0101000100000001",
    "255, 255, 65535, -1, ffffffffffffffff",
  })
  void keepsEachFieldInItsOwnBits(int version, int type, int flags, int executor, String word) {
    Header header = new Header(version, type, flags, executor, -1);

    assertThat(header.pack()).isEqualTo(HexFormat.fromHexDigitsToLong(word));
    assertThat(Header.unpack(header.pack(), -1)).isEqualTo(header);
  }

  @ParameterizedTest
  @CsvSource({"256, 0, 0", "-1, 0, 0", "0, 256, 0", "0, -1, 0", "0, 0, 65536", "0, 0, -1"})
  void refusesAFieldThatDoesNotFit(int version, int type, int flags) {
    assertThatThrownBy(() -> new Header(version, type, flags, 0, 0))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void isLittleEndianOnTheWire() {
    byte[] bytes = new byte[Header.BYTES];
    Header.of(MessageType.DATA, 7, 0x0102).write(ByteBuffer.wrap(bytes));

    assertThat(HexFormat.of().formatHex(bytes)).isEqualTo("0700000000000802" + "0201000000000000");
  }

  @Test
  void refusesAnotherVersionAndAnUnknownType() {
    assertThatThrownBy(new Header(Header.VERSION + 1, 1, 0, 0, 0)::messageType)
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("version 3, not 2");
    assertThatThrownBy(new Header(Header.VERSION, 99, 0, 0, 0)::messageType)
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("99");
  }

  @Property(seed = "1")
  void anySixteenBytesSurviveTheTrip(@ForAll long word, @ForAll long requestId) {
    ByteBuffer bytes = ByteBuffer.allocate(Header.BYTES);
    Header.unpack(word, requestId).write(bytes);

    assertThat(Header.read(bytes).pack()).isEqualTo(word);
    assertThat(Header.read(bytes).requestId()).isEqualTo(requestId);
  }

  @Property(seed = "2")
  void aRequestIdSurvivesTheTrip(
      @ForAll @IntRange(max = 65_535) int connection,
      @ForAll @IntRange(max = 255) int lane,
      @ForAll @LongRange(max = (1L << 40) - 1) long sequence) {
    RequestId id = new RequestId(connection, lane, sequence);

    assertThat(RequestId.unpack(id.pack())).isEqualTo(id);
  }
}
