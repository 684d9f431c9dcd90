package io.millrace.transport;

import io.millrace.fabric.Dialer;
import io.millrace.fabric.Port;
import io.millrace.loop.Loop;
import io.millrace.memory.Arena;
import java.util.concurrent.Executor;

/** The threads, memory and network that a {@link Node} runs on, real or simulated. */
interface Platform {
  Arena arena();

  Loop servingLoop();

  Port port();

  Loop fetchingLoop();

  Dialer dialer();

  Executor lookups();

  Executor reads();
}
