package io.millrace.sim;

import io.millrace.loop.Loop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** A process that can be frozen or killed. It stands in for each of its loops. */
public final class SimProcess implements Loop {
  private final World world;
  private final Queue<Runnable> postponed = new ArrayDeque<>();
  private int freezes;
  private boolean dead;

  SimProcess(World world) {
    this.world = world;
  }

  @Override
  public long nanoTime() {
    return world.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    schedule(Duration.ZERO, task);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    world.after(
        delay,
        () -> {
          postponed.add(task);
          resume();
        });
  }

  /** Threads beside the loop, which take a while and finish in any order. */
  public Executor threads(Supplier<Duration> longest) {
    return task -> schedule(world.upTo(longest.get()), task);
  }

  public void freeze(Duration time) {
    freezes++;
    world.after(
        time,
        () -> {
          freezes--;
          resume();
        });
  }

  public boolean isDead() {
    return dead;
  }

  void kill() {
    dead = true;
  }

  private void resume() {
    while (!dead && freezes == 0 && !postponed.isEmpty()) {
      postponed.remove().run();
    }
  }
}
