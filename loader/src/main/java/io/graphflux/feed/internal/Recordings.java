package io.graphflux.feed.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.SampleJob;
import io.graphflux.stream.internal.source.Thinning;
import java.util.Arrays;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Reads a live graph's recorded batches, and turns each into a job for the sampler. */
public final class Recordings {
  private Recordings() {}

  /** The batch was recorded with draws that this release does not make. */
  public static final class OtherSamplerException extends GraphFluxException {
    private static final long serialVersionUID = 1;

    OtherSamplerException(long number, int sampler) {
      super(
          "Batch "
              + number
              + " was recorded with sampler version "
              + sampler
              + ", and this is "
              + DrawKeys.SAMPLER_VERSION
              + ". Replay it with the release that recorded it.");
    }
  }

  public static FeedState state(History history) {
    long oldest = history.oldest().batches();
    Version latest = history.latest();
    return new FeedState(latest.batches(), oldest, latest.seeds());
  }

  public static Plan plan(History history, long number) {
    return Recording.of(recorded(history, number)).plan();
  }

  private static History.Recorded recorded(History history, long number) {
    return history
        .note(number)
        .orElseThrow(
            () -> new IllegalArgumentException("Batch " + number + " is not yet recorded."));
  }

  /**
   * Reads and thins a batch. It does not wait for one.
   *
   * @throws IllegalArgumentException if it is not yet recorded, or the spared column does not fit
   * @throws VersionGoneException if a version that it sees is past retention
   * @throws ErasedException if one of its seeds was erased
   * @throws OtherSamplerException if another sampler version recorded it
   */
  public static SampleJob job(History history, long number, Thinning thinning) {
    History.Recorded note = recorded(history, number);
    long commit = note.version().commit();
    Recording whole = Recording.of(note);
    if (whole.sampler() != DrawKeys.SAMPLER_VERSION) {
      throw new OtherSamplerException(number, whole.sampler());
    }
    Snapshot graph = history.snapshot(Viewpoint.at(commit - 1).withNodesOf(commit));
    Recording kept = thin(whole.withIds(graph), number, thinning, graph);
    return new SampleJob(
        kept.check(history, commit),
        0,
        number,
        history.version(commit - 1).text(),
        new Answer.InFeed(note.version().seeds() - whole.size(), whole.size(), state(history)));
  }

  /**
   * Each seed has one draw, whatever the chance, so a smaller chance keeps a subset. If none is
   * left, the seed with the lowest draw stays.
   */
  static Recording thin(Recording whole, long number, Thinning thinning, Snapshot graph) {
    IntPredicate isSpared = spared(whole, thinning, graph);
    if (thinning.keep() == 1) {
      return whole;
    }
    long key = Mix.at(Mix.with(whole.plan().spec().get(PlanKey.SEED), "thin"), number);
    double[] draws = new double[whole.size()];
    Arrays.setAll(draws, row -> Mix.uniform(key, row));
    double lowest = Arrays.stream(draws).min().orElse(0);
    int[] rows =
        IntStream.range(0, draws.length)
            .filter(row -> draws[row] < thinning.keep() || isSpared.test(row))
            .toArray();
    return whole.only(
        rows.length > 0
            ? rows
            : IntStream.range(0, draws.length).filter(row -> draws[row] == lowest).toArray());
  }

  /** The column is one of the seed table, or else one of the seed nodes. */
  private static IntPredicate spared(Recording batch, Thinning thinning, Snapshot snapshot) {
    String name = thinning.column();
    if (name == null) {
      return row -> false;
    }
    Set<Long> values = Set.copyOf(thinning.spared());
    PlanSpec plan = batch.plan().spec();
    if (!batch.seeds().columns().containsKey(name) && !plan.has(PlanKey.LINKS)) {
      Part.Nodes part = new Part.Nodes(plan.only(PlanKey.NODE_TYPE));

      ColumnType type = part.info(snapshot.info()).columns().get(name);
      if (type != null && type.width() == 1 && type.element().isInteger()) {
        long[] ofNodes =
            snapshot
                .lifetime()
                .pinned(
                    () ->
                        snapshot.integers(new ColumnRef(part, name), new IntList(batch.nodeIds())));
        return row -> values.contains(ofNodes[row]);
      }
    }
    Column column = Messages.named(batch.seeds().columns(), name, "seed column");
    if (column.type().width() != 1 || column.type().element() == ElementType.TEXT) {
      throw new IllegalArgumentException(
          "Seeds are spared by a column of single numbers, and "
              + Messages.quote(name)
              + " is "
              + column.type()
              + ".");
    }
    return column.type().element().isInteger()
        ? row -> values.contains(column.getLong(row))
        : row -> column.getDouble(row) % 1 == 0 && values.contains((long) column.getDouble(row));
  }
}
