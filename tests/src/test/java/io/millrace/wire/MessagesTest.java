package io.millrace.wire;

import static io.millrace.wire.RandomMessages.encode;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.memory.Payload;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MessagesTest {
  private static final SliceRequest SLICE = new SliceRequest(BlockId.of(1, 2, 3), 4, 5, 6);

  @Property(seed = "3")
  void everyMessageSurvivesTheTrip(@ForAll long seed) throws ProtocolException {
    Message message = new RandomMessages(new Random(seed), Limits.BLOCKS).next();

    assertThat(Decoder.read(message.type(), encode(message))).isEqualTo(message);
  }

  @Property(seed = "4", tries = 200)
  void theLeadOfAFirstWindowEndsWhereItsBytesBegin(@ForAll long seed) throws ProtocolException {
    Message.MetadataResponse metadata =
        new RandomMessages(new Random(seed), Limits.BLOCKS).metadata();
    ByteBuffer window = ByteBuffer.allocate(Limits.CONTROL_BYTES);
    Encoder.writeLead(metadata, window);
    window.putLong(seed).flip();

    Payload payload = new Payload(List.of(window), () -> {});
    assertThat(Decoder.readLead(payload)).isEqualTo(metadata);
    assertThat(payload.take(Long.BYTES).getLong()).isEqualTo(seed);
    assertThat(payload.size()).isZero();
  }

  @Test
  void theLargestRequestFitsAndOneMoreSliceIsRefused() throws ProtocolException {
    Message largest = new Message.TransferRequest(Collections.nCopies(Limits.BLOCKS, SLICE));
    Message tooLarge = new Message.TransferRequest(Collections.nCopies(Limits.BLOCKS + 1, SLICE));

    assertThat(Decoder.read(largest.type(), encode(largest))).isEqualTo(largest);
    assertThatThrownBy(() -> Decoder.read(tooLarge.type(), encode(tooLarge)))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("1537 blocks");
  }

  @Test
  void anAddressPastTheLimitIsRefused() {
    Message hello =
        new Message.Hello(
            "a", "r", 1, 2, "d", new Bytes(new byte[Limits.ADDRESS_BYTES + 1]), Bytes.EMPTY);

    assertThatThrownBy(() -> Decoder.read(hello.type(), encode(hello)))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("4097");
  }

  @Test
  void aLongReasonIsCutEvenInsideACharacter() throws ProtocolException {
    Message failure = new Message.Failure(Cause.REFUSED, "x" + "🌊".repeat(50_000));

    Message.Failure read = (Message.Failure) Decoder.read(failure.type(), encode(failure));

    assertThat(read.reason()).startsWith("x🌊").hasSize(Limits.TEXT_CHARS);
  }
}
