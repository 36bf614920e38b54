package io.graphflux.experiments.internal.bench;

import java.util.concurrent.locks.LockSupport;

/**
 * Counts the trainer's steps and its time spent waiting. Another thread may read it at any time.
 */
final class Stopwatch {
  private long steps;
  private long waited;
  private long waitedForEvents;
  private boolean waiting;
  private boolean waitingForEvents;
  private long since;

  /** Totals up to a time, in nanoseconds. */
  record Reading(long time, long steps, long waited, long waitedForEvents) {}

  /** The trainer asks for a batch, which may be one whose events have yet to come. */
  synchronized void asked(boolean forEvents) {
    waiting = true;
    waitingForEvents = forEvents;
    since = System.nanoTime();
  }

  /** Gives the number of the step that begins. */
  synchronized long arrived() {
    Reading now = read();
    waited = now.waited();
    waitedForEvents = now.waitedForEvents();
    waiting = false;
    return steps++;
  }

  synchronized Reading read() {
    long now = System.nanoTime();
    long open = waiting ? now - since : 0;
    return new Reading(now, steps, waited + open, waitedForEvents + (waitingForEvents ? open : 0));
  }

  /** Unlike {@link Thread#sleep}, it does not round to milliseconds. */
  static void sleepUntil(long due) throws InterruptedException {
    for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
      LockSupport.parkNanos(left);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
