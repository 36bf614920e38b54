package io.graphflux.transport.internal.client;

import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Messages;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import reactor.core.publisher.Mono;

/**
 * The members of a {@link WorkerPool}: it adds and removes workers, and readmits those that failed.
 * Only the pool's thread uses it.
 */
final class Roster {
  private final Connections connections;
  private final Admission admission;
  private final boolean logs;
  private final Map<Endpoint, WorkerConnection> members = new LinkedHashMap<>();

  Roster(Connections connections, Admission admission) {
    this(connections, admission, true);
  }

  Roster(Connections connections, Admission admission, boolean logs) {
    this.logs = logs;
    this.connections = connections;
    this.admission = admission;
  }

  Collection<WorkerConnection> members() {
    return members.values();
  }

  /**
   * The first workers: each was admitted, or failed at one of two polls, or has not yet answered.
   *
   * @param warns whether to log those that failed, unless the caller has notices to name them in
   */
  <T> void addAll(
      List<WorkerClient> first,
      Connections.Poll<?> graphs,
      Connections.Poll<T> joined,
      ToIntFunction<T> threads,
      boolean warns) {
    for (WorkerClient worker : first) {
      WorkerConnection member = new WorkerConnection(worker, logs);
      members.put(worker.endpoint(), member);
      T answer = joined.agreeing().get(worker);
      RuntimeException fault = joined.faults().getOrDefault(worker, graphs.faults().get(worker));
      if (answer != null) {
        member.joined(threads.applyAsInt(answer));
      } else if (fault != null) {
        member.failed(System.nanoTime(), fault, warns);
      }
    }
  }

  /** Makes these the workers, and gives those that are no longer. */
  List<WorkerConnection> replace(List<Endpoint> listed) {
    List<WorkerConnection> gone =
        members.values().stream()
            .filter(member -> !listed.contains(member.client.endpoint()))
            .toList();
    for (WorkerConnection member : gone) {
      member.joining.dispose();
      connections.drop(member.client);
    }
    members.keySet().retainAll(listed);
    listed.forEach(
        endpoint ->
            members.computeIfAbsent(
                endpoint, absent -> new WorkerConnection(connections.to(endpoint), logs)));
    return gone;
  }

  /**
   * Sends the plan to each worker whose wait is over. Their answers are handled on {@code thread}.
   */
  void readmit(long now, Consumer<Runnable> thread) {
    for (WorkerConnection member : members.values()) {
      if (member.startJoining(now)) {
        member.joining.update(
            admission
                .join(member.client)
                .doOnError(
                    failure ->
                        thread.accept(
                            () ->
                                member.failed(
                                    System.nanoTime(), member.client.explain(failure), true)))
                .onErrorComplete()
                .subscribe(threads -> thread.accept(() -> member.joined(threads))));
      }
    }
  }

  /** Asks some ready workers again what they have: one may have restarted between two requests. */
  void recheck(long now, Predicate<WorkerConnection> concerned) {
    for (WorkerConnection member : members.values()) {
      if (concerned.test(member) && member.startRecheck(now)) {
        member.joining.update(admission.remind(member.client).onErrorComplete().subscribe());
      }
    }
  }

  Mono<Void> sendPlanAgain(WorkerConnection member) {
    return admission.remind(member.client);
  }

  /** The worker that would answer soonest, of those that take requests and fit. */
  Optional<WorkerConnection> fastest(long now, Predicate<WorkerConnection> fits) {
    return members.values().stream()
        .filter(member -> member.takesRequests(now) && fits.test(member))
        .min(Comparator.comparingDouble(member -> member.cost(now)));
  }

  /** The last error of each of some workers, with a space after it. */
  String errors(Predicate<WorkerConnection> concerned) {
    return members.isEmpty()
        ? "The list of workers is empty. "
        : members.values().stream()
            .filter(concerned)
            .map(
                member ->
                    member
                        .lastError()
                        .map(Messages::reason)
                        .orElse("Worker " + member.client.endpoint() + ": it has not answered."))
            .map(error -> error + " ")
            .collect(joining());
  }
}
