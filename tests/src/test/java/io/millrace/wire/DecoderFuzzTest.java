package io.millrace.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.millrace.memory.Payload;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Seeded mutations of valid messages give a valid message or a protocol error, and nothing else.
 */
class DecoderFuzzTest {
  private static final long SEED = Long.getLong("millrace.fuzz.seed", 1);
  private static final int MUTATIONS = Integer.getInteger("millrace.fuzz.mutations", 100_000);
  private static final int[] EDGES = {
    0, 1, -1, 1536, 1537, 65_536, Integer.MAX_VALUE, Integer.MIN_VALUE, 0x7ffffff0
  };
  private static final long MAX_ALLOCATION = 256 * 1024;

  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final Random random = new Random(SEED);
  private final RandomMessages messages = new RandomMessages(random, 6);
  private final ByteBuffer scratch = ByteBuffer.allocate(Limits.CONTROL_BYTES);

  private interface Decoding {
    Message read(ByteBuffer bytes) throws ProtocolException;
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void aMutatedMessageIsValidOrAProtocolError() {
    int valid = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      try {
        valid += mutateAndDecode(i) ? 1 : 0;
      } catch (Throwable e) {
        throw new AssertionError("Mutation %d of seed %d".formatted(i, SEED), e);
      }
    }
    System.out.printf(
        "%d mutations of seed %d: %d valid, the rest refused%n", MUTATIONS, SEED, valid);
    assertThat(valid).isBetween(MUTATIONS / 20, MUTATIONS - MUTATIONS / 20);
  }

  private boolean mutateAndDecode(int round) throws ProtocolException {
    Decoding decoding = writeValid();
    ByteBuffer bytes = mutate(scratch.flip().slice().order(ByteOrder.LITTLE_ENDIAN));
    long before = threads.getCurrentThreadAllocatedBytes();
    Message message = null;
    try {
      message = decoding.read(bytes);
    } catch (ProtocolException refused) {
      assertThat(refused.getMessage()).isNotEmpty();
    }
    // The first rounds also pay for loading classes.
    if (round >= 1000) {
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MAX_ALLOCATION);
    }
    if (message != null) {
      Encoder.write(message, scratch.clear());
      assertThat(Decoder.read(message.type(), scratch.flip())).isEqualTo(message);
    }
    return message != null;
  }

  private Decoding writeValid() {
    if (random.nextInt(10) == 0) {
      Encoder.writeLead(messages.metadata(), scratch.clear());
      return bytes -> Decoder.readLead(new Payload(List.of(bytes), () -> {}));
    }
    Message message = messages.next();
    Encoder.write(message, scratch.clear());
    long word = Header.of(message.type(), 0, 0).pack();
    Header header =
        Header.unpack(random.nextInt(10) == 0 ? word ^ (1L << random.nextInt(48, 58)) : word, 0);
    return bytes -> Decoder.read(header.messageType(), bytes);
  }

  private ByteBuffer mutate(ByteBuffer bytes) {
    for (int edits = 1 + random.nextInt(3); edits > 0 && bytes.limit() >= Integer.BYTES; edits--) {
      int at = random.nextInt(bytes.limit());
      int word = random.nextInt(bytes.limit() / Integer.BYTES) * Integer.BYTES;
      switch (random.nextInt(6)) {
        case 0 -> bytes.put(at, (byte) (bytes.get(at) ^ (1 << random.nextInt(8))));
        case 1 -> bytes.put(at, (byte) random.nextInt());
        case 2 -> bytes.putInt(word, EDGES[random.nextInt(EDGES.length)]);
        case 3 -> bytes.putInt(word, bytes.getInt(word) + random.nextInt(-8, 9));
        case 4 -> bytes.putInt(word, random.nextInt());
        default -> bytes.limit(at);
      }
    }
    return bytes;
  }
}
