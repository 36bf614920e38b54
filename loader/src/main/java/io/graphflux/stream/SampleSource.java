package io.graphflux.stream;

import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.History;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.FileSource;
import io.graphflux.stream.internal.source.LocalSource;
import io.graphflux.stream.internal.source.OwnFeatures;
import java.nio.file.Path;
import java.util.OptionalLong;

/**
 * Where samples are made: on threads of this process, by workers, or ahead of time. A source holds
 * nothing open, and any number of loaders and threads may share it. A graph behind it stays its
 * owner's to close, after the loaders. Only GraphFlux implements it.
 */
public interface SampleSource {
  /** Samples a graph on each loader's own threads. Loaders do not close the graph. */
  static SampleSource of(Graph graph) {
    return new LocalSource(History.of(graph), OptionalLong.empty());
  }

  /** Samples a sharded store, all of whose shards this process must hold. */
  static SampleSource of(ShardedStore store) {
    return new LocalSource(
        History.of(store.shards().outline(), store.shards().snapshot()), OptionalLong.empty());
  }

  /** Samples a live graph. Each loader keeps the version that is the latest when it is made. */
  static SampleSource of(LiveGraph graph) {
    return new LocalSource(graph.history(), OptionalLong.empty());
  }

  /** Samples one commit of a live graph, for as long as that is retained. */
  static SampleSource of(LiveGraph graph, long commit) {
    return new LocalSource(graph.history(), OptionalLong.of(commit));
  }

  /**
   * Takes each batch's ids and edges from a function, with so many batches in an epoch, and gathers
   * the graph's columns for them. A loader's plan then names only the columns: by default those of
   * the nodes, and those of the edges if the first sample has edge ids. Every id is checked before
   * it is followed.
   */
  static SampleSource of(Graph graph, long batchCount, CustomSampler sampler) {
    return LocalSource.of(graph, batchCount, sampler);
  }

  /**
   * Reads the epochs that a Spark cluster has written to a folder. A loader's plan must be the one
   * that they were written with. It then has the batches and positions of the graph itself.
   */
  static SampleSource ofFiles(Path folder) {
    return new FileSource(folder);
  }

  /** Describes the graph. It may ask over the network. */
  GraphInfo info();

  /**
   * Opens the graph's node columns, to read rows by id. The caller closes the result. Of a live
   * graph it has the version that a loader made now would have.
   */
  GraphFeatures features();

  /**
   * This source, with a node column whose rows come from {@code features}. It is a new column, or
   * takes the place of the graph's own in batches, and then crosses no wire. The rows are read in
   * the trainer's process, also where workers sample.
   *
   * <p>Sampling itself, by time or weight, reads the graph's columns. Your rows are never hidden,
   * so replacing a column that the plan hides is an error. Batches wait for the column in a second
   * pool of the size of {@link Flow#memory(long)}, and are then copied once more.
   *
   * @param version identifies the rows. It is part of every position, so that a run does not resume
   *     on other rows. Change it whenever they change
   */
  default SampleSource withFeatures(
      String type, String column, ColumnType rowType, String version, FeatureSource features) {
    return new OwnFeatures(this, type, column, rowType, version, features);
  }

  /** Checks the plan and pins the graph's version. The loader closes the result. */
  @Internal
  BatchSource.Epochs open(Plan plan, Flow flow);

  /** Checks a plan whose seeds come with each query. The caller closes the result. */
  @Internal
  default BatchSource.Queries openQueries(Plan plan, Flow flow) {
    throw new IllegalArgumentException("This source takes no seeds on demand.");
  }

  /** The batches that workers' live graph has recorded. The caller closes the result. */
  @Internal
  default BatchSource.Feed openFeed(Flow flow) {
    throw new IllegalArgumentException(
        "Only workers serve a feed. In this process, follow the LiveGraph itself.");
  }
}
