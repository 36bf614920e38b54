package io.graphflux.stream;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Sampler;
import io.graphflux.stream.internal.window.Budget;
import io.graphflux.stream.internal.window.RankSchedule;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a loader makes its batches: threads, prefetch window, memory budget and rank. No setting
 * changes a batch's contents. Immutable: each method gives a new one.
 */
public final class Flow {
  private static final int MOST_THREADS = 1024;

  private static final int MOST_RANKS = 1 << 20;

  private final Settings settings;

  /** Changed only before its flow is made. */
  private static final class Settings implements Cloneable {
    int threads = Math.min(Runtime.getRuntime().availableProcessors(), MOST_THREADS);
    int window;
    long memory = 2L << 30;
    OptionalLong deviceMemory = OptionalLong.empty();
    SampleOn sampleOn = SampleOn.AUTO;
    Duration stallTimeout = Duration.ofSeconds(30);
    RankSchedule.Share share = new RankSchedule.Share(0, 1, true);
    boolean ordered = true;
    @Nullable MeterRegistry registry;
    List<Sampler> samplers = List.of();

    Settings copy() {
      try {
        return (Settings) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private Flow(Settings settings) {
    this.settings = settings;
  }

  /** A thread for each core, a window that tunes itself, 2 GiB, one rank, and batches in order. */
  public static Flow defaults() {
    return new Flow(new Settings());
  }

  private Flow with(Consumer<Settings> change) {
    Settings copy = settings.copy();
    change.accept(copy);
    if (!copy.ordered && copy.share.worldSize() > 1) {
      throw new SettingException(
          "Batches out of order ("
              + Setting.UNORDERED
              + ") are for one rank. Leave out "
              + Setting.WORLD_SIZE
              + ".");
    }
    return new Flow(copy);
  }

  /** Threads that sample in this process; one for each core by default. */
  public Flow threads(int count) {
    return with(
        flow ->
            flow.threads =
                Messages.inRange(
                    "number of threads (" + Setting.THREADS + ")", count, 1, MOST_THREADS));
  }

  /**
   * Fixes how many batches are prefetched.
   *
   * <p>By default a loader picks the smallest window that keeps its trainer fed, starting at 2.
   * {@link Loader#window} and the metric {@code window} give the current size, which a loader's
   * streams share. For each of its last 512 batches the loader remembers the trainer's step, the
   * time to sample, gather and transfer the batch, and the rest of its latency, less any wait in a
   * queue. At least five times a second it simulates that history under other windows, and takes
   * the smallest that would have been within 1% of the fastest. It frees the memory that a narrower
   * window does not need. So the window becomes:
   *
   * <ul>
   *   <li>1, with a slow trainer
   *   <li>wide enough to cover the delay of a long link or a straggler
   *   <li>wide enough to make the next burst during the stall, if the trainer stalls and then
   *       hurries
   *   <li>at least two for each sampling thread, plus what fills the link, if the trainer is faster
   *       than the source
   * </ul>
   *
   * <p>It is at most what {@link #memory(long)} holds beside the trainer's own batch. A bursty
   * trainer may use the whole budget, so set that to what you can spare.
   */
  public Flow window(int batches) {
    return with(
        flow ->
            flow.window =
                Messages.inRange(
                    "window (" + Setting.WINDOW + ")", batches, 1, Budget.LARGEST_WINDOW));
  }

  /**
   * The memory budget for batches; 2 GiB by default. Each batch is one block outside the Java heap,
   * and blocks are reused. The budget covers all of them: being made, queued, handed out and idle.
   *
   * <ul>
   *   <li>A block is reserved once, when its size is known, and nothing waits for memory while it
   *       holds any.
   *   <li>A request starts only if a batch as large as any so far would fit, or if no other is
   *       under way.
   *   <li>If the next batch in order finds no room, idle blocks are freed first, then the batches
   *       furthest behind it, and then it waits for the trainer. Any other batch that finds no room
   *       is dropped and made again later.
   *   <li>A batch larger than the budget is an error that gives its size. So is a stream that
   *       unclosed batches block for {@link #stallTimeout(Duration)}.
   * </ul>
   *
   * <p>Outside the budget are the mapped store, any preloaded copy, a plan's copy of the visible
   * edges, a GPU's memory, tensors that a model or transform makes, and the sampler's scratch
   * space. For that, each sampling thread keeps lists the size of its largest batch on the Java
   * heap, and a table from node id to local index:
   *
   * <ul>
   *   <li>A dense table takes 4 bytes for each node of the type. It is used while those of all
   *       threads fit in 512 MiB and in a quarter of the heap, or once a batch has reached an
   *       eighth of the nodes.
   *   <li>A hash table takes 32 to 64 bytes for each node of the batch. It is used otherwise, and
   *       in disjoint batches. It is slower, and gives the same batch.
   * </ul>
   */
  public Flow memory(long bytes) {
    if (bytes < 1) {
      throw new SettingException(
          "The memory budget (" + Setting.MEMORY + ") must be positive, not " + bytes + ".");
    }
    return with(flow -> flow.memory = bytes);
  }

  /**
   * How much of a GPU's memory may cache edges and node columns, where a {@code DeviceLoader}
   * delivers to one. What other loaders of the process cache there counts too, and 0 caches
   * nothing. By default it is a third of what is free after the trainer's first three steps. The
   * logger {@code io.graphflux.gpu} says once, at INFO, what is cached.
   *
   * <ul>
   *   <li><b>What is cached.</b> The smallest columns whole, while they fit, and then the rows that
   *       32 presampled batches hit most. A cached column keeps its type, so 16-bit features stay
   *       16-bit. Columns of your own feature source are cached too. Text, edge columns, seed
   *       columns and the batches of queries never are.
   *   <li><b>Filling.</b> A thread fills the cache while the first batches carry all their rows,
   *       and takes host memory for up to two batches beside {@link #memory(long)}. One batch is
   *       then completed both on the device and on the host, and a difference is an error. While
   *       the rows cannot be read, as those of sample files never can, batches carry them and a
   *       warning says so.
   *   <li><b>Sharing.</b> Loaders on one version of a graph share the cache. A column is freed with
   *       the last loader that uses it.
   *   <li><b>Live graphs.</b> The cache has the rows of one version. A row that differs in the
   *       version which a seed sees comes with the batch. A follower refills the cache once its hit
   *       share is under half of what it first was, and spends at most a tenth of its time on that.
   *   <li><b>Out of memory.</b> If the cache or a batch finds no room, PyTorch's cache is emptied.
   *       If that is not enough, ours is freed and refilled at half the size, with a warning. If
   *       the model itself runs out, lower this setting.
   *   <li><b>Reading on the host.</b> Reading a cached column from the host's batch waits for the
   *       device. After the second such read, the column is no longer cached.
   * </ul>
   */
  public Flow deviceMemory(long bytes) {
    if (bytes < 0) {
      throw new SettingException(
          "The device memory ("
              + Setting.DEVICE_MEMORY
              + ") cannot be "
              + bytes
              + ". Give a size, or 0 to hold nothing.");
    }
    return with(flow -> flow.deviceMemory = OptionalLong.of(bytes));
  }

  /**
   * Where a loader draws its hops, if a {@code DeviceLoader} delivers to a GPU; {@link
   * SampleOn#AUTO} by default.
   */
  public Flow sampleOn(SampleOn where) {
    requireNonNull(where);
    return with(flow -> flow.sampleOn = where);
  }

  /** How long unclosed batches may keep the next one out of the budget; 30 seconds by default. */
  public Flow stallTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException(
          "The stall timeout must be positive, not " + timeout + ".");
    }
    return with(flow -> flow.stallTimeout = timeout);
  }

  /** Takes one rank's share of each epoch, counted from 0. All ranks take equally many steps. */
  public Flow rank(int rank, int worldSize) {
    Messages.inRange("number of ranks (" + Setting.WORLD_SIZE + ")", worldSize, 1, MOST_RANKS);
    Messages.inRange(
        "rank (" + Setting.RANK + ") among " + worldSize + " (" + Setting.WORLD_SIZE + ")",
        rank,
        0,
        worldSize - 1);
    return with(flow -> flow.share = new RankSchedule.Share(rank, worldSize, flow.share.filler()));
  }

  /**
   * Whether a rank with no batch left for an epoch's last step gets filler, as it does by default.
   * Turn it off to evaluate.
   */
  public Flow filler(boolean filler) {
    return with(
        flow ->
            flow.share = new RankSchedule.Share(flow.share.rank(), flow.share.worldSize(), filler));
  }

  /**
   * Whether batches come in order, as they do by default, or within each epoch as soon as they are
   * ready. That is for one rank, and its resume may repeat batches, but skips none.
   */
  public Flow ordered(boolean ordered) {
    return with(flow -> flow.ordered = ordered);
  }

  /** Where a loader or a worker keeps its metrics, for as long as it is open. */
  public Flow metrics(MeterRegistry registry) {
    return with(flow -> flow.registry = registry);
  }

  /**
   * Samplers that plans may name in this loader or worker, beside those that are built in and those
   * that {@link java.util.ServiceLoader} finds on the class path.
   */
  public Flow samplers(List<? extends Sampler> further) {
    return with(flow -> flow.samplers = List.copyOf(further));
  }

  public List<Sampler> samplers() {
    return settings.samplers;
  }

  public int threads() {
    return settings.threads;
  }

  /** The budget, in bytes. */
  public long memory() {
    return settings.memory;
  }

  /** The bytes of {@link #deviceMemory(long)}, or none for the default. */
  public OptionalLong deviceMemory() {
    return settings.deviceMemory;
  }

  public SampleOn sampleOn() {
    return settings.sampleOn;
  }

  public Duration stallTimeout() {
    return settings.stallTimeout;
  }

  @Internal
  public Optional<MeterRegistry> registry() {
    return Optional.ofNullable(settings.registry);
  }

  /** This flow for all batches, in order, whatever its rank. */
  @Internal
  public Flow whole() {
    return rank(0, 1).ordered(true);
  }

  @Internal
  public RankSchedule.Share share() {
    return settings.share;
  }

  boolean isOrdered() {
    return settings.ordered;
  }

  /** The fixed window, or none if the loader tunes it. */
  public OptionalInt window() {
    return settings.window > 0 ? OptionalInt.of(settings.window) : OptionalInt.empty();
  }
}
