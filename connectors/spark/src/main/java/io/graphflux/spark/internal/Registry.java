package io.graphflux.spark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Json;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * The driver's list of workers, which each task's {@link Heartbeat} keeps up and is told in return.
 * They speak over Spark's own RPC, so there is no further port to open or to secure. Messages are
 * JSON text, because that RPC may not see the classes of an application's jars.
 */
final class Registry implements RpcEndpoint, AutoCloseable {
  private static final long LONGEST_SILENCE = Duration.ofSeconds(10).toNanos();

  private final String name = "graphflux-workers-" + UUID.randomUUID();
  private final RpcEnv environment = SparkEnv.get().rpcEnv();
  private final Sinks.Many<List<String>> lists = Sinks.many().replay().latest();

  /** By Spark's id of the attempt. */
  private final Map<Long, Task> tasks = new HashMap<>();

  private @Nullable RpcEndpointRef endpoint;
  private List<String> addresses = List.of();
  private long revision;
  private long latestAttempt = -1;
  private long lastOfOldJob = -1;
  private long writerHeard = System.nanoTime();
  private boolean stopping;

  /** The address is empty until the worker listens. */
  private record Task(int worker, long attempt, String address, long heard) {}

  /** What a worker's message has beside the revision of its list, which every task sends. */
  record Beat(int worker, long attempt, String address, boolean leaves) {}

  /** The addresses are left out if the task has this revision. */
  record Answer(boolean stop, long revision, @Nullable List<String> addresses) {}

  void open() {
    endpoint = environment.setupEndpoint(name, this);
  }

  String name() {
    return name;
  }

  Flux<List<String>> lists() {
    return lists.asFlux();
  }

  synchronized List<String> addresses() {
    return addresses;
  }

  /** How many workers have a task, listening or not. */
  synchronized long running() {
    return tasks.values().stream().map(Task::worker).distinct().count();
  }

  /** When a task that writes samples last spoke. */
  synchronized long writerHeard() {
    return writerHeard;
  }

  /** Lists none of the attempts so far, whose job Spark has given up. */
  synchronized void renew() {
    lastOfOldJob = latestAttempt;
    publish();
  }

  /** Tells each task to end, at its next beat. */
  synchronized void dismiss() {
    stopping = true;
  }

  /** Forgets the tasks that have gone silent. One that speaks again is back. */
  synchronized void expire() {
    long now = System.nanoTime();
    if (tasks.values().removeIf(task -> now - task.heard > LONGEST_SILENCE)) {
      publish();
    }
  }

  private synchronized Answer answer(Json message) {
    if (message.get("attempt").isPresent()) {
      Beat beat = message.as(Beat.class);
      long attempt = beat.attempt;
      latestAttempt = Math.max(latestAttempt, attempt);
      Task task = new Task(beat.worker, attempt, beat.address, System.nanoTime());
      Task before = beat.leaves ? tasks.remove(attempt) : tasks.put(attempt, task);
      if (beat.leaves || before == null || !before.address.equals(task.address)) {
        publish();
      }
    } else {
      writerHeard = System.nanoTime();
    }
    boolean isCurrent = message.get("revision").int64() == revision;
    return new Answer(stopping, revision, isCurrent ? null : addresses);
  }

  /** Of a worker's attempts only the latest counts, since it replaces one that was lost. */
  private void publish() {
    Map<Integer, String> latest = new TreeMap<>();
    tasks.values().stream()
        .filter(task -> task.attempt > lastOfOldJob)
        .sorted(Comparator.comparingLong(Task::attempt))
        .forEach(task -> latest.put(task.worker, task.address));
    List<String> listed = latest.values().stream().filter(address -> !address.isEmpty()).toList();
    if (!listed.equals(addresses)) {
      addresses = listed;
      revision++;
      lists.emitNext(listed, Sinks.EmitFailureHandler.FAIL_FAST);
    }
  }

  @Override
  public RpcEnv rpcEnv() {
    return environment;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object message) {
        return message instanceof String;
      }

      @Override
      public BoxedUnit apply(Object message) {
        call.reply(Json.write(answer(Json.parse(message.toString().getBytes(UTF_8)))).toString());
        return BoxedUnit.UNIT;
      }
    };
  }

  @Override
  public void close() {
    if (endpoint != null) {
      environment.stop(endpoint);
    }
    synchronized (this) {
      tasks.clear();
      publish();
    }
  }
}
