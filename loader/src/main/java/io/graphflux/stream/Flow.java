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
 * How a loader's batches flow. No setting changes a batch. Immutable: each method gives a new one.
 */
public final class Flow {
  private static final int MOST_THREADS = 1024;

  private static final int MOST_RANKS = 1 << 20;

  private final Settings settings;

  /** Changed only before its flow is made. */
  private static final class Settings {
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
  }

  private Flow(Settings settings) {
    this.settings = settings;
  }

  /** A thread for each core, a window that tunes itself, 2 GiB, one rank, and batches in order. */
  public static Flow defaults() {
    return new Flow(new Settings());
  }

  private Flow with(Consumer<Settings> change) {
    Settings copy = new Settings();
    copy.threads = settings.threads;
    copy.window = settings.window;
    copy.memory = settings.memory;
    copy.deviceMemory = settings.deviceMemory;
    copy.sampleOn = settings.sampleOn;
    copy.stallTimeout = settings.stallTimeout;
    copy.share = settings.share;
    copy.ordered = settings.ordered;
    copy.registry = settings.registry;
    copy.samplers = settings.samplers;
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
   * Fixes how many batches may be made ahead of the trainer. By default the loader tunes that
   * itself: the fewest that keep the trainer fed, inside the budget.
   */
  public Flow window(int batches) {
    return with(
        flow ->
            flow.window =
                Messages.inRange(
                    "window (" + Setting.WINDOW + ")", batches, 1, Budget.LARGEST_WINDOW));
  }

  /** The budget for all batches, from those in the making to those handed out; 2 GiB by default. */
  public Flow memory(long bytes) {
    if (bytes < 1) {
      throw new SettingException(
          "The memory budget (" + Setting.MEMORY + ") must be positive, not " + bytes + ".");
    }
    return with(flow -> flow.memory = bytes);
  }

  /**
   * How much of a GPU's memory may hold edges and node columns, where a {@code DeviceLoader}
   * delivers to one. What other loaders of the process hold there counts too, and 0 holds nothing.
   * By default it is a third of what is free after the trainer's first steps.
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
