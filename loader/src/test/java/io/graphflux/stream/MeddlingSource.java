package io.graphflux.stream;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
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
  public BatchSource.Epochs open(Plan plan, Flow flow) {
    BatchSource.Epochs open = inner.open(plan, flow);
    BatchSource<BatchSource.InEpoch> meddled =
        new BatchSource<>() {
          @Override
          public Mono<Answer> sample(InEpoch request, Requester requester) {
            requests.incrementAndGet();
            return meddler
                .apply(
                    request.number(), open.batches().sample(request, requester).map(Answer::block))
                .map(block -> new Answer(block, open.graph().version()));
          }

          @Override
          public GraphFeatures features() {
            return open.batches().features();
          }

          @Override
          public int parallelism() {
            return open.batches().parallelism();
          }

          @Override
          public void checkGraph() {
            open.batches().checkGraph();
          }

          @Override
          public void close() {
            open.batches().close();
          }
        };
    return new BatchSource.Epochs(
        meddled, open.graph(), open.schema(), open.identity(), open.batchCount(), open.notices());
  }
}
