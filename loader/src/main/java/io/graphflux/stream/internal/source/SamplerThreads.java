package io.graphflux.stream.internal.source;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.MappedReads;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.SampleMaker;
import io.graphflux.sample.internal.block.SampleBlock;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Threads that each make one whole sample at a time, in the order of the requests. */
public final class SamplerThreads implements AutoCloseable {
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);

  private final int count;
  private final ExecutorService executor;

  private final FileCheck afterSample;

  /** One for each instance, so that the scratch space goes with the threads. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<SampleMaker> makers;

  public SamplerThreads(int count) {
    this(count, FileCheck.READ);
  }

  /** {@code afterSample} is how far the graph's files are checked before a sample is given. */
  SamplerThreads(int count, FileCheck afterSample) {
    this.count = count;
    this.afterSample = afterSample;
    makers = ThreadLocal.withInitial(() -> new SampleMaker(count));
    executor = Executors.newFixedThreadPool(count, Threads.named("sampler"));
  }

  public int count() {
    return count;
  }

  /** As {@link BatchSource#sample}. The job is found on the thread that does it. */
  public Mono<Answer> sample(Supplier<SampleJob> find, Requester requester) {
    return run(
        requester,
        reservation -> {
          SampleJob job = find.get();
          SampleBlock block =
              job.plan()
                  .snapshot()
                  .lifetime()
                  .<@Nullable SampleBlock>read(
                      afterSample,
                      () ->
                          makers
                              .get()
                              .make(
                                  job.plan(),
                                  job.epoch(),
                                  job.number(),
                                  job.positions(),
                                  requester.held(),
                                  reservation));
          return block == null ? null : new Answer(block, job.graphVersion(), job.inFeed());
        });
  }

  /**
   * Does any work that ends in a sample. A request that is cancelled before its turn costs nothing.
   */
  public Mono<Answer> run(Requester order, Function<Reservation, @Nullable Answer> work) {
    return Mono.create(
        sink -> {
          long asked = System.nanoTime();
          Disposable wanted = Disposables.single();
          sink.onCancel(wanted);
          executor.execute(
              () -> {
                if (!wanted.isDisposed()) {
                  make(sink, () -> timed(order, asked, work));
                }
              });
        });
  }

  /** A block is reserved just between sampling and gathering, which tells the two apart. */
  private @Nullable Answer timed(
      Requester order, long asked, Function<Reservation, @Nullable Answer> work) {
    long[] mark = {System.nanoTime()};
    order.spent(Stage.QUEUE, mark[0] - asked);
    Answer sample =
        work.apply(
            size -> {
              long now = System.nanoTime();
              order.spent(Stage.SAMPLE, now - mark[0]);
              mark[0] = now;
              return order.reserve(size);
            });
    order.spent(Stage.GATHER, System.nanoTime() - mark[0]);
    return sample;
  }

  /**
   * Errors of the JVM are wrapped, because Reactor would rethrow them and leave the stream waiting.
   */
  private static void make(MonoSink<Answer> sink, Supplier<@Nullable Answer> work) {
    Answer sample;
    try {
      try {
        sample = work.get();
      } finally {
        MappedReads.check();
      }
    } catch (RuntimeException e) {
      sink.error(e);
      return;
    } catch (Error e) {
      sink.error(new GraphFluxException(explain(e), e));
      return;
    }
    sink.success(sample);
  }

  private static String explain(Error error) {
    if (error instanceof OutOfMemoryError) {
      return "The sampler ran out of Java heap. Lower "
          + Setting.THREADS
          + ", "
          + Setting.FANOUT
          + " or "
          + Setting.BATCH_SIZE
          + ", or raise -Xmx.";
    }
    if (error instanceof InternalError) {
      return "A file of the store could not be read. Check its disk, and that nothing truncated or"
          + " removed the file while it was open.";
    }
    return "The sampler failed: " + error;
  }

  /** Waits for the samples being made, so that their blocks are back when it returns. */
  @Override
  public void close() {
    Threads.shutDown(executor, LONGEST_CLOSE);
  }
}
