package io.millrace.transport;

import io.millrace.loop.Loop;
import io.millrace.memory.Arena;
import java.util.concurrent.Executor;

/** The threads and memory that a {@link Node} runs on, real or simulated. */
interface Platform {
  Arena arena();

  Loop servingLoop();

  Loop fetchingLoop();

  Executor lookups();

  Executor reads();
}
