package io.millrace.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fetch.Chunk;
import io.millrace.fetch.Fetch;
import io.millrace.fetch.Outcome;
import io.millrace.membership.Directory;
import io.millrace.membership.StaticDirectory;
import io.millrace.serve.BlockStore;
import io.millrace.wire.BlockId;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the README's example, and checks that it is the README's. */
class ReadmeExampleTest {

  private static void example(PrintWriter out) throws IOException, InterruptedException {
    BlockId block = BlockId.of(0, 0, 0);
    Directory peers = StaticDirectory.of(List.of());
    BlockStore blocks = BlockStore.of(Map.of(block, "hello".getBytes(UTF_8)));
    InetAddress host = InetAddress.getLoopbackAddress();
    try (Transport a = Transport.builder("a").host(host).directory(peers).serve(blocks).start();
        Transport b = Transport.builder("b").host(host).directory(peers).start();
        Fetch fetch = b.fetch("a", List.of(block))) {
      while (fetch.await(Duration.ofMinutes(1)) instanceof Chunk chunk) {
        out.print(UTF_8.decode(chunk.bytes()));
      }
      out.print(fetch.poll() instanceof Outcome.Done ? ", done" : ", not done");
    }
  }

  @Test
  void printsTheBlock() throws IOException, InterruptedException {
    StringWriter printed = new StringWriter();

    example(new PrintWriter(printed));

    assertThat(printed).hasToString("hello, done");
  }

  @Test
  void standsInTheReadmeAsItDoesHere() throws IOException {
    Matcher shown =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(Path.of("..", "README.md")));
    String source =
        Files.readString(Path.of("src/test/java/io/millrace/transport/ReadmeExampleTest.java"));

    assertThat(shown.find()).isTrue();
    assertThat(source).containsIgnoringWhitespaces(shown.group(1));
  }
}
