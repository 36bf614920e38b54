package io.graphflux.live.internal;

import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The counters and timers of a live graph in this process, for metrics. Any thread may use it. */
public final class Activity {
  public final LongAdder events = new LongAdder();
  public final LongAdder rejects = new LongAdder();
  public final Times commits = new Times();
  public final Times compactions = new Times();
  public final LongAdder failedCompactions = new LongAdder();

  /** By the next recorded batch that each needs. */
  public final ReaderPositions followers = new ReaderPositions(System::nanoTime);

  /** By the commit that each has. */
  public final ReaderPositions replicas = new ReaderPositions(System::nanoTime);

  private volatile @Nullable SourceLag sourceLag;
  private volatile boolean isWritten;

  /** How much a source has that the log lacks, in a unit such as records. */
  public record SourceLag(String unit, LongSupplier amount) {}

  /** How often something was done, and how long that took in all. */
  public static final class Times {
    private final LongAdder count = new LongAdder();
    private final LongAdder nanos = new LongAdder();

    public void addSince(long startNanos) {
      nanos.add(System.nanoTime() - startNanos);
      count.increment();
    }

    public long count() {
      return count.sum();
    }

    public long nanos() {
      return nanos.sum();
    }
  }

  /** Runs a compaction, and counts it. */
  void compact(Runnable compaction) {
    long start = System.nanoTime();
    try {
      compaction.run();
    } catch (RuntimeException | Error e) {
      failedCompactions.increment();
      throw e;
    }
    compactions.addSince(start);
  }

  /** Whether this process is the graph's writer, and not one that reads its log. */
  public boolean isWritten() {
    return isWritten;
  }

  void noteWriter() {
    isWritten = true;
  }

  /** It replaces that of an earlier source. The amount must not block. */
  public void setSourceLag(String unit, LongSupplier amount) {
    sourceLag = new SourceLag(unit, amount);
  }

  public Optional<SourceLag> sourceLag() {
    return Optional.ofNullable(sourceLag);
  }
}
