package io.graphflux.stream.internal;

import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.internal.Identity;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SampleSchema;
import java.util.List;
import reactor.core.publisher.Mono;

/** A source that was opened for one plan, on one version of its graph. */
public interface OpenSource extends AutoCloseable {
  GraphInfo graph();

  SampleSchema schema();

  Identity identity();

  long batchCount();

  /** What the plan check found that a user should know, a sentence each. */
  default List<String> notices() {
    return List.of();
  }

  /** How many samples it can make at once. */
  int parallelism();

  /** Throws if the graph has gone, so that a loader fails without first draining its queue. */
  void checkGraph();

  /**
   * Makes one sample in a block from the order, which stays the caller's. The result is empty if
   * the order gave none.
   */
  Mono<SampleBlock> sample(long epoch, long number, Order order);

  @Override
  void close();
}
