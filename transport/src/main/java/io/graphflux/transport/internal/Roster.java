package io.graphflux.transport.internal;

import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The workers of one loader: who has joined, who has left, and who is let back in. Only its fleet's
 * thread touches it.
 */
final class Roster {
  private final Connections connections;
  private final PlanSender sender;
  private final PlanReceipt pinned;
  private final Map<Endpoint, Member> members = new LinkedHashMap<>();

  Roster(Connections connections, PlanSender sender, PlanReceipt pinned) {
    this.connections = connections;
    this.sender = sender;
    this.pinned = pinned;
  }

  PlanReceipt pinned() {
    return pinned;
  }

  Collection<Member> members() {
    return members.values();
  }

  /**
   * A worker that accepted the plan when the loader opened, or failed to, or had not yet answered.
   */
  void add(WorkerClient worker, @Nullable PlanReceipt receipt, @Nullable RuntimeException fault) {
    Member member = new Member(worker);
    members.put(worker.endpoint(), member);
    if (receipt != null) {
      admit(member, receipt);
    } else if (fault != null) {
      member.failed(System.nanoTime(), fault, false);
    }
  }

  /** Makes these the workers, and gives those that are no longer. */
  List<Member> replace(List<Endpoint> listed) {
    List<Member> gone =
        members.values().stream()
            .filter(member -> !listed.contains(member.client.endpoint()))
            .toList();
    for (Member member : gone) {
      member.joining.dispose();
      connections.drop(member.client);
    }
    members.keySet().retainAll(listed);
    listed.forEach(
        endpoint ->
            members.computeIfAbsent(endpoint, absent -> new Member(connections.to(endpoint))));
    return gone;
  }

  /**
   * Sends the plan to each worker whose wait is over. Their answers are handled on {@code thread}.
   */
  void readmit(long now, Consumer<Runnable> thread) {
    for (Member member : members.values()) {
      if (member.startJoining(now)) {
        member.joining.update(
            sender
                .send(member.client, pinned.graph(), pinned.sampler())
                .doOnError(
                    failure ->
                        thread.accept(
                            () ->
                                member.failed(
                                    System.nanoTime(), member.client.explain(failure), true)))
                .onErrorComplete()
                .subscribe(receipt -> thread.accept(() -> admit(member, receipt))));
      }
    }
  }

  private void admit(Member member, PlanReceipt receipt) {
    if (receipt.id().equals(pinned.id())
        && receipt.sampler() == pinned.sampler()
        && receipt.batches() == pinned.batches()
        && Arrays.equals(receipt.schema().message(), pinned.schema().message())) {
      member.joined(receipt.threads());
    } else {
      Refusal other =
          Refusal.conflict(
              "It makes other batches of the plan. Run the same release on every worker.");
      member.failed(System.nanoTime(), member.client.explain(other), true);
    }
  }

  Mono<Void> sendPlanAgain(Member member) {
    return sender.sendAgain(member.client, pinned);
  }

  /** The worker that would answer soonest, of those that take requests and fit. */
  Optional<Member> fastest(long now, Predicate<Member> fits) {
    return members.values().stream()
        .filter(member -> member.takesRequests(now) && fits.test(member))
        .min(Comparator.comparingDouble(member -> member.cost(now)));
  }

  /** Each worker's last error. */
  String errors() {
    return members.isEmpty()
        ? "The list of workers is empty."
        : members.values().stream()
            .map(
                member ->
                    member
                        .lastError()
                        .map(Messages::reason)
                        .orElse("Worker " + member.client.endpoint() + ": it has not answered."))
            .collect(joining(" "));
  }
}
