package io.graphflux.stream;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.internal.source.OpenSource;
import io.graphflux.stream.internal.source.Requester;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;

/** A local source that counts its requests, and lets a test delay or fail each one. */
final class MeddlingSource implements SampleSource {
  /** Changes the answer to a request. */
  interface Meddler {
    Mono<SampleBlock> apply(long number, Mono<SampleBlock> answer);
  }

  final AtomicInteger requests = new AtomicInteger();
  private final SampleSource inner;
  private final Meddler meddler;

  MeddlingSource(Graph graph, Meddler meddler) {
    this.inner = SampleSource.of(graph);
    this.meddler = meddler;
  }

  @Override
  public GraphFeatures features() {
    return inner.features();
  }

  @Override
  public GraphInfo info() {
    return inner.info();
  }

  @Override
  public OpenSource open(Plan plan, Flow flow) {
    OpenSource open = inner.open(plan, flow);
    return new OpenSource() {
      @Override
      public Mono<SampleBlock> sample(long epoch, long number, Requester reservation) {
        requests.incrementAndGet();
        return meddler.apply(number, open.sample(epoch, number, reservation));
      }

      @Override
      public GraphFeatures features() {
        return open.features();
      }

      @Override
      public GraphInfo graph() {
        return open.graph();
      }

      @Override
      public SampleSchema schema() {
        return open.schema();
      }

      @Override
      public Identity identity() {
        return open.identity();
      }

      @Override
      public long batchCount() {
        return open.batchCount();
      }

      @Override
      public int parallelism() {
        return open.parallelism();
      }

      @Override
      public void checkGraph() {
        open.checkGraph();
      }

      @Override
      public void close() {
        open.close();
      }
    };
  }
}
