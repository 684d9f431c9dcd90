package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connection.Session;
import io.millrace.memory.WindowPool;
import io.millrace.wire.Message;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

class TurnsTest {
  private final WindowPool pool = Mockito.mock(WindowPool.class);
  private final Turns turns = new Turns(pool);

  @BeforeEach
  void windowsArePlenty() {
    Mockito.when(pool.available()).thenReturn(20);
    Mockito.when(pool.capacity()).thenReturn(20);
  }

  @Test
  void aReaderAtItsLimitWaitsForOneOfItsOwnReplies() {
    askFourTimes(2);

    List<Turns.Job> first = start();
    assertThat(first).extracting(Turns.Job::requestId).containsExactly(0L, 1L);
    turns.finish(first.get(0));
    assertThat(start()).extracting(Turns.Job::requestId).containsExactly(2L);
  }

  @Test
  void aReaderAtItsLimitHoldsBackNoOther() {
    askFourTimes(2);
    start();
    Session other = askFourTimes(3);

    assertThat(start()).extracting(Turns.Job::session).containsExactly(other, other, other);
  }

  @Test
  void whenWindowsAreScarceEachReaderGetsOne() {
    Mockito.when(pool.available()).thenReturn(10);
    Session first = askFourTimes(3);
    Session second = askFourTimes(3);

    assertThat(start()).extracting(Turns.Job::session).containsExactly(first, second);
  }

  private Session askFourTimes(int mostWindows) {
    // A sealed class cannot be mocked, and its kinds are not public.
    Session reader = (Session) Mockito.mock(Session.class.getPermittedSubclasses()[0]);
    Mockito.when(reader.mostWindows()).thenReturn(mostWindows);
    for (int id = 0; id < 4; id++) {
      turns.add(new Turns.Job(reader, id, new Message.TransferRequest(List.of())));
    }
    return reader;
  }

  private List<Turns.Job> start() {
    return Stream.generate(turns::next).takeWhile(Objects::nonNull).toList();
  }
}
