package io.millrace.wire;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Valid messages of every type. */
final class RandomMessages {
  private final Random random;
  private final int maxBlocks;

  RandomMessages(Random random, int maxBlocks) {
    this.random = random;
    this.maxBlocks = maxBlocks;
  }

  static ByteBuffer encode(Message message) {
    ByteBuffer body = ByteBuffer.allocate(Limits.CONTROL_BYTES);
    Encoder.write(message, body);
    return body.flip();
  }

  Message next() {
    return switch (random.nextInt(10)) {
      case 0 ->
          new Message.Hello(
              text(), text(), random.nextLong(), random.nextLong(), text(), bytes(1, 80), token());
      case 1 -> new Message.Challenge(token());
      case 2 -> new Message.Proof(token());
      case 3 -> new Message.Welcome(token());
      case 4 ->
          new Message.MetadataRequest(
              list(this::block), random.nextInt(2) * random.nextInt(1 << 24));
      case 5 -> metadata();
      case 6 -> new Message.TransferRequest(list(this::slice));
      case 7 -> failure();
      case 8 -> new Message.Busy();
      default -> new Message.Goodbye(failure());
    };
  }

  Message.MetadataResponse metadata() {
    return new Message.MetadataResponse(
        list(
            () ->
                random.nextInt(8) == 0
                    ? Extent.failed(cause())
                    : new Extent(large(), random.nextInt())),
        text());
  }

  private Message.Failure failure() {
    return new Message.Failure(cause(), random.nextInt(-1, Limits.BLOCKS), text());
  }

  private SliceRequest slice() {
    return new SliceRequest(block(), random.nextInt(), large(), random.nextInt(Integer.MAX_VALUE));
  }

  private BlockId block() {
    int start = random.nextInt(1 << 24);
    return new BlockId(
        random.nextInt(Integer.MAX_VALUE), large(), start, start + 1 + random.nextInt(9));
  }

  private long large() {
    return random.nextLong() >>> random.nextInt(2, 64);
  }

  private Cause cause() {
    List<Cause> causes = List.of(Cause.values());
    return causes.get(random.nextInt(causes.size()));
  }

  private <T> List<T> list(Supplier<T> element) {
    return Stream.generate(element).limit(1 + random.nextInt(maxBlocks)).toList();
  }

  private String text() {
    return List.of("", "7", "app-20260101", "größe 水車 🌊").get(random.nextInt(4));
  }

  private Bytes token() {
    return bytes(0, Limits.TOKEN_BYTES);
  }

  private Bytes bytes(int min, int max) {
    byte[] bytes = new byte[random.nextInt(min, max + 1)];
    random.nextBytes(bytes);
    return new Bytes(bytes);
  }
}
