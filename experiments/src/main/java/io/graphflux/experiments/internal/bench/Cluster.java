package io.graphflux.experiments.internal.bench;

import static java.util.Objects.requireNonNull;

import io.graphflux.experiments.internal.spec.WorkerSpec;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A trial's workers, which run in this process, each behind a {@link Link} if it is to be slowed.
 */
final class Cluster implements AutoCloseable {
  /** The share of its time from which a link or a slow worker counts as fully used. */
  private static final double SATURATED = 0.8;

  private final List<Member> members = new ArrayList<>();
  private final List<String> addresses = new ArrayList<>();

  private record Member(WorkerSpec spec, Worker worker, @Nullable Link link, AtomicBoolean alive) {
    void kill() {
      if (alive.getAndSet(false)) {
        if (link != null) {
          link.close();
        }
        worker.close();
      }
    }

    boolean isSaturated(double seconds) {
      return link != null
          && Math.max(link.slowSeconds(), link.wireSeconds())
              > SATURATED * Math.min(seconds, spec.killAtSeconds());
    }
  }

  /** Starts the workers, and gives them as a source. */
  Workers start(List<WorkerSpec> specs, Function<Flow, Worker> start) {
    for (WorkerSpec spec : specs) {
      Worker worker = start.apply(Flow.defaults().threads(spec.threads()));
      String address = worker.address();
      int portAt = address.lastIndexOf(':') + 1;
      Link link =
          spec.needsLink() ? new Link(spec, Integer.parseInt(address.substring(portAt))) : null;
      members.add(new Member(spec, worker, link, new AtomicBoolean(true)));
      addresses.add(link == null ? address : address.substring(0, portAt) + link.port());
    }
    // Through shared memory a batch would go round its link.
    return Workers.at(addresses).sharedMemory(specs.stream().noneMatch(WorkerSpec::needsLink));
  }

  /** Sets the kills going from now. The caller shuts the timer down. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a kill.
  void scheduleKills(ScheduledExecutorService timer) {
    for (Member member : members) {
      if (Double.isFinite(member.spec().killAtSeconds())) {
        timer.schedule(
            member::kill, (long) (member.spec().killAtSeconds() * 1e9), TimeUnit.NANOSECONDS);
      }
    }
  }

  /** {@code sample} or {@code transfer}, if every worker's slowness or bandwidth was used up. */
  Optional<String> saturation(double seconds) {
    if (members.isEmpty() || !members.stream().allMatch(member -> member.isSaturated(seconds))) {
      return Optional.empty();
    }
    double slowLessWire =
        members.stream()
            .map(member -> requireNonNull(member.link()))
            .mapToDouble(link -> link.slowSeconds() - link.wireSeconds())
            .sum();
    return Optional.of(slowLessWire > 0 ? "sample" : "transfer");
  }

  @Override
  public void close() {
    members.forEach(Member::kill);
  }
}
