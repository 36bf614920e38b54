package io.graphflux.stream.internal.source;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.sample.internal.program.DeviceHops;
import java.util.List;
import java.util.function.LongFunction;
import reactor.core.publisher.Mono;

/**
 * Makes a sample for each request: in this process, at workers, or from files. It knows nothing of
 * order or window. Any number of threads may share it, and whoever opens it closes it.
 *
 * @param <R> an {@link InEpoch}, a {@link Recorded} or a {@link QueryData}
 */
public interface BatchSource<R> extends AutoCloseable {
  /** A request for a batch of a plan's epoch. */
  record InEpoch(long epoch, long number) {}

  /** A request for a batch that a feeder records. The answer waits until it is recorded. */
  record Recorded(long number, Thinning thinning) {}

  /** A source that was opened for the epochs of one plan, on one version of its graph. */
  record Epochs(
      BatchSource<InEpoch> batches,
      GraphInfo graph,
      SampleSchema schema,
      Identity identity,
      long batchCount,
      List<String> notices) {}

  /** A source that was opened for one plan, whose seeds come with each request. */
  record Queries(BatchSource<QueryData> batches, String planId) {}

  /**
   * A source of recorded batches. Each subscription to {@code state} asks anew, and {@code plans}
   * gives that of a batch that is recorded.
   */
  record Feed(
      BatchSource<Recorded> batches, Mono<FeedState> state, LongFunction<Mono<Plan>> plans) {}

  /**
   * Makes one sample in a block from the requester, which stays the caller's. The result is empty
   * if the requester gave none.
   */
  Mono<Answer> sample(R request, Requester requester);

  /** The node columns of the version that it samples, or else the latest, while this is open. */
  GraphFeatures features();

  /**
   * The hops of its plan, as a GPU of this process draws them.
   *
   * @throws IllegalArgumentException if none can, with the reason as a sentence
   */
  default DeviceHops onDevice() {
    throw new IllegalArgumentException(
        "A GPU samples only a graph in this process, and not workers' graphs or files of samples.");
  }

  /** How many samples it can make at once. */
  int parallelism();

  /** Throws if the graph has gone, so that a loader fails without first draining its queue. */
  default void checkGraph() {}

  /**
   * Makes sure that no sample so far was made of damaged bytes, and may block. A stream calls it
   * before its last batch, so a source that makes sure of each sample needs to do nothing.
   */
  default void checkFiles() {}

  @Override
  void close();
}
