package io.graphflux.spark.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Reports a task to the {@link WorkerRegistry} four times a second, and learns the addresses. */
final class Heartbeat implements AutoCloseable {
  private static final Duration EVERY = Duration.ofMillis(250);
  private static final Duration LONGEST_WAIT_FOR_HOST = Duration.ofMinutes(2);

  private final TaskContext task = TaskContext.get();
  private final Sinks.Many<List<String>> lists = Sinks.many().replay().latest();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("heartbeat"));
  private final RegistryEndpoint registry;
  private final boolean isWorker;
  private volatile String address = "";
  private volatile @Nullable String host;
  private volatile boolean dismissed;
  private volatile @Nullable Exception failure;
  private long revision = -1;

  private Heartbeat(RegistryEndpoint registry, boolean isWorker) {
    this.registry = registry;
    this.isWorker = isWorker;
  }

  /** With {@code isWorker}, this task enters the list as the worker with its partition's number. */
  @SuppressWarnings("FutureReturnValueIgnored") // The beats end with the thread, and catch all.
  static Heartbeat start(RegistryEndpoint registry, boolean isWorker) {
    Heartbeat heartbeat = new Heartbeat(registry, isWorker);
    heartbeat.beat(false);
    heartbeat.thread.scheduleWithFixedDelay(
        () -> heartbeat.beat(false), EVERY.toMillis(), EVERY.toMillis(), TimeUnit.MILLISECONDS);
    return heartbeat;
  }

  Flux<List<String>> lists() {
    return lists.asFlux();
  }

  void announce(String listening) {
    address = listening;
    beat(false);
  }

  /**
   * Whether the workers are still wanted. It throws if Spark killed the task, or lost the driver.
   */
  boolean goesOn() {
    if (task.isInterrupted()) {
      throw new TaskKilledException();
    }
    Exception lost = failure;
    if (lost != null && !dismissed) {
      throw new GraphFluxException(
          "An executor cannot reach the driver at "
              + registry
              + ": "
              + Messages.clause(lost)
              + ". If a firewall lies between them, name an open port with driverPort().",
          lost);
    }
    return !dismissed;
  }

  /** Spark's name for this executor's host, or null if the workers were closed first. */
  @Nullable String awaitHost() throws InterruptedException {
    long start = System.nanoTime();
    while (goesOn() && host == null) {
      if (System.nanoTime() - start > LONGEST_WAIT_FOR_HOST.toNanos()) {
        throw new GraphFluxException(
            "Spark has not told the driver where a worker runs. If it logs that it drops events,"
                + " raise spark.scheduler.listenerbus.eventqueue.capacity.");
      }
      Thread.sleep(EVERY.toMillis() / 2);
    }
    return host;
  }

  void awaitDismissal() throws InterruptedException {
    while (goesOn()) {
      Thread.sleep(EVERY.toMillis() / 2);
    }
  }

  private synchronized void beat(boolean leaves) {
    ObjectNode beat = Json.newObject().put("revision", revision);
    if (isWorker) {
      beat.setAll(
          Json.write(
              new WorkerRegistry.Beat(task.partitionId(), task.taskAttemptId(), address, leaves)));
    }
    try {
      WorkerRegistry.Answer answer = registry.ask(beat).as(WorkerRegistry.Answer.class);
      dismissed = answer.stop();
      revision = answer.revision();
      host = answer.host();
      if (answer.addresses() != null) {
        lists.emitNext(answer.addresses(), Sinks.EmitFailureHandler.FAIL_FAST);
      }
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      failure = e;
    }
  }

  @Override
  public void close() {
    Threads.shutDown(thread, Duration.ofSeconds(10));
    if (isWorker && failure == null) {
      beat(true);
    }
  }
}
