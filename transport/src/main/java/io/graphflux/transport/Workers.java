package io.graphflux.transport;

import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.OpenSource;
import io.graphflux.transport.internal.Address;
import io.graphflux.transport.internal.RemoteSource;
import io.graphflux.transport.internal.WorkerGroup;
import java.time.Duration;
import java.util.List;

/**
 * Workers as a loader's source. Each request goes to the one with the fewest in flight. All must be
 * reachable and hold the same graph; one that fails ends the stream with its error. Immutable.
 */
public final class Workers implements SampleSource {
  private final List<Address> addresses;
  private final Duration timeout;

  private Workers(List<Address> addresses, Duration timeout) {
    this.addresses = addresses;
    this.timeout = timeout;
  }

  /**
   * Workers at addresses of the form {@code HOST:PORT}. Nothing connects until a loader is made.
   */
  public static Workers at(String... addresses) {
    return at(List.of(addresses));
  }

  public static Workers at(List<String> addresses) {
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("Give at least one worker, as HOST:PORT.");
    }
    return new Workers(
        addresses.stream().map(Address::parse).distinct().toList(), Duration.ofSeconds(10));
  }

  /** How long a worker may be silent before it counts as failed; 10 seconds by default. */
  public Workers timeout(Duration silence) {
    if (silence.toMillis() < 1) {
      throw new IllegalArgumentException("The workers' timeout (--timeout) must be positive.");
    }
    return new Workers(addresses, silence);
  }

  @Override
  public GraphInfo info() {
    try (WorkerGroup group = new WorkerGroup(addresses, timeout)) {
      return group.commonGraph();
    }
  }

  @Internal
  @Override
  public OpenSource open(Plan plan, Flow flow) {
    WorkerGroup group = new WorkerGroup(addresses, timeout);
    try {
      return new RemoteSource(group, plan);
    } catch (RuntimeException e) {
      group.close();
      throw e;
    }
  }
}
