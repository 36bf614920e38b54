package io.graphflux.spark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import scala.reflect.ClassTag;

/** A task's line to the {@link Registry}, from which it learns where the workers are. */
final class Heartbeat implements AutoCloseable {
  private static final Duration EVERY = Duration.ofMillis(250);

  private final TaskContext task = TaskContext.get();
  private final Sinks.Many<List<String>> lists = Sinks.many().replay().latest();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("heartbeat"));
  private final RpcEndpointRef registry;
  private final boolean isWorker;
  private volatile String address = "";
  private volatile boolean dismissed;
  private volatile @Nullable Exception failure;
  private long revision = -1;

  private Heartbeat(String registry, boolean isWorker) {
    this.registry =
        RpcUtils.makeDriverRef(registry, SparkEnv.get().conf(), SparkEnv.get().rpcEnv());
    this.isWorker = isWorker;
  }

  /** With {@code isWorker}, this task enters the list as the worker with its partition's number. */
  @SuppressWarnings("FutureReturnValueIgnored") // The beats end with the thread, and catch all.
  static Heartbeat start(String registry, boolean isWorker) {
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
      throw new GraphFluxException("The driver does not answer: " + Messages.reason(lost), lost);
    }
    return !dismissed;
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
          Json.write(new Registry.Beat(task.partitionId(), task.taskAttemptId(), address, leaves)));
    }
    try {
      String reply = registry.askSync(beat.toString(), ClassTag.<String>apply(String.class));
      Registry.Answer answer = Json.parse(reply.getBytes(UTF_8)).as(Registry.Answer.class);
      dismissed = answer.stop();
      revision = answer.revision();
      if (answer.addresses() != null) {
        lists.emitNext(answer.addresses(), Sinks.EmitFailureHandler.FAIL_FAST);
      }
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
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
