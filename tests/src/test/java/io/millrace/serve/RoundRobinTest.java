package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.carrier.Session;
import io.millrace.memory.WindowPool;
import io.millrace.wire.Message;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

class RoundRobinTest {
  private final WindowPool pool = Mockito.mock(WindowPool.class);
  private final RoundRobin turns = new RoundRobin(pool);

  @BeforeEach
  void windowsArePlenty() {
    Mockito.when(pool.available()).thenReturn(20);
    Mockito.when(pool.capacity()).thenReturn(20);
  }

  @Test
  void readersTakeTurns() {
    Session first = askFourTimes();
    Session second = askFourTimes();

    assertThat(start())
        .extracting(RoundRobin.Job::session)
        .startsWith(first, second, first, second)
        .hasSize(8);
  }

  @Test
  void whenWindowsAreScarceEachReaderGetsOne() {
    Mockito.when(pool.available()).thenReturn(10);
    Session first = askFourTimes();
    Session second = askFourTimes();

    assertThat(start()).extracting(RoundRobin.Job::session).containsExactly(first, second);
    turns.finish(new RoundRobin.Job(second, 0, new Message.TransferRequest(List.of())));
    assertThat(start()).extracting(RoundRobin.Job::session).containsExactly(second);
  }

  private Session askFourTimes() {
    Session reader = Mockito.mock(Session.class);
    for (int id = 0; id < 4; id++) {
      turns.add(new RoundRobin.Job(reader, id, new Message.TransferRequest(List.of())));
    }
    return reader;
  }

  private List<RoundRobin.Job> start() {
    return Stream.generate(turns::next).takeWhile(Objects::nonNull).toList();
  }
}
