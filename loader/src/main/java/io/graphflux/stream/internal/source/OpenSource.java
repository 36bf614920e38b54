package io.graphflux.stream.internal.source;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Identity;
import java.util.List;

/** A source that was opened for one plan, on one version of its graph. */
public interface OpenSource extends Samples, AutoCloseable {
  GraphInfo graph();

  /** The node columns of that version, for as long as this is open. */
  GraphFeatures features();

  SampleSchema schema();

  Identity identity();

  /** What the plan check found that a user should know, a sentence each. */
  default List<String> notices() {
    return List.of();
  }

  @Override
  void close();
}
