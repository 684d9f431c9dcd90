package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.rpc.Part;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

class PageCacheTest {
  private final FileChannel file = Mockito.mock(FileChannel.class);
  private final List<Part> reply =
      List.of(
          new Part.InFile(file, 100, 50_000, () -> {}),
          new Part.InFile(file, 90_000, 60_000, () -> {}));
  private long now;
  private long nanosForARead = 1000;
  private final PageCache cache = new PageCache(() -> now += nanosForARead);

  @Test
  void loadsPartsOnlyForAWhileAfterAReadHasWaited() throws IOException {
    cache.load(reply);
    assertThat(loads()).isZero();

    nanosForARead = 200_000;
    cache.load(reply);
    Mockito.verify(file).transferTo(Mockito.eq(90_000L), Mockito.eq(60_000L), Mockito.any());

    nanosForARead = 1000;
    for (int i = 0; i < 100; i++) {
      cache.load(reply);
    }
    assertThat(loads()).isEqualTo(2 * 32);
  }

  private long loads() {
    return Mockito.mockingDetails(file).getInvocations().stream()
        .filter(call -> call.getMethod().getName().equals("transferTo"))
        .count();
  }
}
