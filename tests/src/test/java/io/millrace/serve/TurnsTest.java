package io.millrace.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connection.Session;
import io.millrace.memory.WindowPool;
import io.millrace.wire.BlockId;
import io.millrace.wire.Message;
import io.millrace.wire.SliceRequest;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

class TurnsTest {
  private static final int WINDOW = 1 << 20;

  private final WindowPool pool = Mockito.mock(WindowPool.class);
  private final Turns turns = new Turns(pool);

  @BeforeEach
  void windowsArePlenty() {
    Mockito.when(pool.available()).thenReturn(20);
    Mockito.when(pool.capacity()).thenReturn(20);
    Mockito.when(pool.windowSize()).thenReturn(WINDOW);
  }

  @Test
  void aThirdLongReadWaitsForTheDiskAndNotForASend() {
    ask(reader(true), WINDOW / 2);

    List<Turns.Job> first = start();
    assertThat(first).extracting(Turns.Job::requestId).containsExactly(0L, 1L);
    turns.onRead(first.get(0));
    assertThat(start()).extracting(Turns.Job::requestId).containsExactly(2L);
  }

  @Test
  void oneReadersLongReadsHoldBackNoOtherReader() {
    ask(reader(true), WINDOW / 2);
    start();
    Session other = reader(true);
    ask(other, WINDOW / 2);

    assertThat(start()).extracting(Turns.Job::session).containsExactly(other, other);
  }

  @Test
  void shorterSlicesAndPackedOnesAreReadAllAtOnce() {
    ask(reader(true), WINDOW / 2 - 1);
    ask(reader(false), WINDOW / 2);

    assertThat(start()).hasSize(2 * 4);
  }

  private static Session reader(boolean sendsFiles) {
    // A sealed class cannot be mocked, and its kinds are not public.
    Session session = (Session) Mockito.mock(Session.class.getPermittedSubclasses()[0]);
    Mockito.when(session.sendsFiles()).thenReturn(sendsFiles);
    return session;
  }

  /** Four requests of two slices each. */
  private void ask(Session reader, int sliceBytes) {
    SliceRequest slice = new SliceRequest(BlockId.of(0, 0, 0), 0, 0, sliceBytes);
    for (int id = 0; id < 4; id++) {
      turns.add(
          new Turns.Job(reader, id, new Message.TransferRequest(Collections.nCopies(2, slice))));
    }
  }

  private List<Turns.Job> start() {
    return Stream.generate(turns::next).takeWhile(Objects::nonNull).toList();
  }
}
