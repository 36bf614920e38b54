package io.graphflux.transport.internal.client;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.internal.block.OwnColumns;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.shard.internal.ShardFeatures;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.Completing;
import io.graphflux.stream.internal.source.Requester;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Gets only the ids of a batch from a sharded worker, and its rows from the workers that hold them,
 * so that no row crosses the network twice. Where that fails, or the loader knows no worker for
 * some shard, it asks for the whole batch, and any error is that request's.
 */
final class DirectRows implements BatchSource<BatchSource.InEpoch> {
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

  private final BatchSource<InEpoch> whole;
  private final BatchSource<InEpoch> completed;
  private final Peers holders;
  private final ShardFeatures rows;
  private volatile long directFrom = System.nanoTime();

  private static final class Unreached extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  DirectRows(
      BatchSource<InEpoch> whole,
      List<SampleField> columns,
      GraphInfo graph,
      Peers holders,
      Flow flow) {
    this.whole = whole;
    this.holders = holders;
    rows = new ShardFeatures(graph, holders.shardCount(), holders);
    FeatureSource source =
        new FeatureSource() {
          @Override
          public void read(FeatureRequest request) {
            readAll(List.of(request));
          }

          @Override
          public void readAll(List<FeatureRequest> batch) {
            readDirectly(batch);
          }
        };
    completed =
        new Completing<>(whole, new OwnColumns(columns, source), features -> features, flow);
  }

  private boolean isDirect() {
    return System.nanoTime() - directFrom >= 0 && holders.haveEveryShard();
  }

  private void readDirectly(List<FeatureRequest> batch) {
    // Samples that were waiting for a thread when another failed do not each try in turn.
    if (!isDirect()) {
      throw new Unreached();
    }
    try {
      rows.readAll(batch);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(DirectRows.class).debug("Batches come whole for a while", e);
      directFrom = System.nanoTime() + AFTER_FAILURE.toNanos();
      throw new Unreached();
    }
  }

  @Override
  public Mono<Answer> sample(InEpoch request, Requester requester) {
    return Mono.defer(() -> (isDirect() ? completed : whole).sample(request, requester))
        .onErrorResume(Unreached.class, failure -> whole.sample(request, requester));
  }

  @Override
  public GraphFeatures features() {
    return whole.features();
  }

  @Override
  public int parallelism() {
    return completed.parallelism();
  }

  @Override
  public void close() {
    holders.close();
    completed.close();
    rows.close();
  }
}
