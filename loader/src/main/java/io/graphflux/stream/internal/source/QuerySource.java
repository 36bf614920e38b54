package io.graphflux.stream.internal.source;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.plan.Identity;
import reactor.core.publisher.Mono;

/** A source that was opened for one plan, whose seeds come with each request. */
public interface QuerySource extends AutoCloseable {
  /** A sample, with its plan's id and its graph's version. */
  record Answer(SampleBlock block, String plan, String graphVersion) {
    public Batch toBatch() {
      Identity identity = new Identity(plan, graphVersion, DrawKeys.SAMPLER_VERSION);
      return new Batch(block, block.number(), new Position(0, block.number(), identity));
    }
  }

  /** As {@link OpenSource#sample}. */
  Mono<Answer> sample(QueryData query, Requester order);

  @Override
  void close();
}
