package io.graphflux.spark.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;

/**
 * The driver's list of the workers' addresses. Each task's {@link Heartbeat} reports its own
 * address, and gets the whole list in return.
 */
final class WorkerRegistry implements AutoCloseable {
  private static final long LONGEST_SILENCE = Duration.ofSeconds(10).toNanos();

  private final JavaSparkContext spark;
  private final String driverHost;
  private final TaskHosts hosts = new TaskHosts();
  private final Sinks.Many<List<String>> lists = Sinks.many().replay().latest();

  /** By Spark's id of the attempt. */
  private final Map<Long, Task> tasks = new HashMap<>();

  private @Nullable DisposableServer server;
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

  /**
   * @param addresses null if the task has this revision of the list
   * @param host that of a worker's executor, once it is known
   */
  record Answer(
      boolean stop, long revision, @Nullable List<String> addresses, @Nullable String host) {}

  WorkerRegistry(JavaSparkContext spark) {
    this.spark = spark;
    driverHost = spark.getConf().get("spark.driver.host");
  }

  /** Listens on loopback, or beyond it on the address that Spark's driver listens on. */
  RegistryEndpoint open(WorkerSettings settings) {
    String loopback = InetAddress.getLoopbackAddress().getHostAddress();
    boolean beyond = settings.beyondLoopback();
    String bound = beyond ? spark.getConf().get("spark.driver.bindAddress", driverHost) : loopback;
    byte[] key = RegistryEndpoint.newKey();
    try {
      server = RegistryEndpoint.serve(bound, settings.driverPort(), key, this::answer);
    } catch (ChannelBindException e) {
      throw new GraphFluxException(
          "The driver cannot listen for the workers: "
              + Messages.clause(e)
              + ". Choose another driverPort(), or check spark.driver.bindAddress.",
          e);
    }
    spark.sc().addSparkListener(hosts);
    return new RegistryEndpoint(beyond ? driverHost : loopback, server.port(), key);
  }

  String driverHost() {
    return driverHost;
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

  /** When a task that writes samples last sent a heartbeat. */
  synchronized long writerHeard() {
    return writerHeard;
  }

  /** Takes all attempts so far off the list, since Spark has given their job up. */
  synchronized void renew() {
    lastOfOldJob = latestAttempt;
    publish();
  }

  /** Tells each task to end, at its next beat. */
  synchronized void dismiss() {
    stopping = true;
  }

  /** Forgets the tasks whose heartbeats have stopped, until they send one again. */
  synchronized void expire() {
    long now = System.nanoTime();
    if (tasks.values().removeIf(task -> now - task.heard > LONGEST_SILENCE)) {
      publish();
    }
  }

  private synchronized JsonNode answer(Json message) {
    String host = null;
    if (message.get("attempt").isPresent()) {
      Beat beat = message.as(Beat.class);
      long attempt = beat.attempt;
      host = spark.isLocal() ? driverHost : hosts.of(attempt);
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
    return Json.write(new Answer(stopping, revision, isCurrent ? null : addresses, host));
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
  public void close() {
    if (server != null) {
      server.dispose();
      spark.sc().removeSparkListener(hosts);
    }
    synchronized (this) {
      tasks.clear();
      publish();
    }
  }
}
