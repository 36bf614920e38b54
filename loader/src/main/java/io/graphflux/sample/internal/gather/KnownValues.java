package io.graphflux.sample.internal.gather;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Hides the column values that a seed must not see yet. In a temporal plan only the seeds carry
 * their label. A column that {@code Plan.knownAt} names is visible from its own time on, and so is
 * that time itself. A hidden value arrives as a missing one.
 */
public final class KnownValues implements Rewrite.Rule {
  private final PlanSpec plan;
  private final Snapshot snapshot;
  private final Clock clock;
  private final Corrections corrections;

  /** For each column that has a time of its own, the column of the same part that holds it. */
  private final Map<ColumnRef, ColumnRef> knownAt = new LinkedHashMap<>();

  /** For a plan whose seeds are resolved. */
  public KnownValues(PlanSpec plan, Snapshot snapshot, Clock clock, Corrections corrections) {
    this.plan = plan;
    this.snapshot = snapshot;
    this.clock = clock;
    this.corrections = corrections;
    plan.get(PlanKey.KNOWN_AT).forEach(this::add);
  }

  private void add(String column, String time) {
    GraphInfo graph = snapshot.info();
    List<Part> parts =
        Part.all(graph).stream()
            .filter(part -> part.info(graph).columns().containsKey(column))
            .filter(part -> part.info(graph).columns().containsKey(time))
            .toList();
    if (parts.isEmpty()) {
      throw PlanKey.KNOWN_AT.refuse(
          "No node type or relation has both "
              + Messages.quote(column)
              + " and "
              + Messages.quote(time)
              + ". graphflux info lists the columns.");
    }
    for (Part part : parts) {
      ColumnRef times = new ColumnRef(part, time);
      checkTimes(times);
      if (column.equals(clock.columnOf(part))
          || (part instanceof Part.Edges
              && plan.find(PlanKey.WEIGHT).equals(Optional.of(column)))) {
        throw PlanKey.KNOWN_AT.refuse(
            "The plan draws edges by "
                + Messages.quote(column)
                + ", so its values would show in the batch before their time. Draw by another"
                + " column.");
      }
      knownAt.put(new ColumnRef(part, column), times);
      if (!time.equals(clock.columnOf(part))) {
        knownAt.putIfAbsent(times, times);
      }
    }
  }

  private void checkTimes(ColumnRef times) {
    ColumnType type = times.type(snapshot.info());
    boolean hasOtherUnit =
        type.timeUnit().isPresent()
            && clock.unit().isPresent()
            && !type.timeUnit().equals(clock.unit());
    if (!Elements.holdsTimes(type) || hasOtherUnit) {
      throw PlanKey.KNOWN_AT.refuse(
          "Column "
              + Messages.quote(times.name())
              + " of "
              + times.part()
              + " is "
              + type
              + ", and a time is one integer in the unit of the plan's other times. Import it with "
              + Setting.TABLE_TIME
              + ".");
    }
  }

  /** The columns of times that it reads. */
  public Collection<ColumnRef> reads() {
    return knownAt.values();
  }

  @Override
  public Optional<Rewrite> find(Scope scope, ColumnRef column) {
    boolean isLabel = column.name().equals(Names.LABEL);
    ColumnRef times = knownAt.get(column);
    if (isLabel && scope == Scope.SEEDS) {
      return Optional.empty();
    }
    if (times == null) {
      if (!isLabel || !hidesLabels()) {
        return Optional.empty();
      }
      corrections.add(Correction.LABELS);
    }
    boolean seedsKeepIt = isLabel && scope == Scope.NODES && !plan.has(PlanKey.LINKS);
    return Optional.of(
        (field, rows, draft) -> {
          long[] shown = times == null ? none(rows) : known(field, rows, times, draft);
          for (int row = seedsKeepIt ? draft.seedCount(field.owner()) - 1 : -1; row >= 0; row--) {
            shown[row] = rows.ids().get(row);
          }
          return MissingRows.gather(
              new ColumnRows(column, new LongList(shown), rows.seedRows(), rows.cutoff()),
              field.type(),
              snapshot);
        });
  }

  private boolean hidesLabels() {
    return corrections.areOn()
        && clock.isTemporal()
        && !plan.has(PlanKey.SHOW_LABELS)
        && (plan.hops() > 0 || plan.has(PlanKey.LINKS));
  }

  private static long[] none(ColumnRows rows) {
    long[] ids = new long[rows.ids().size()];
    Arrays.fill(ids, -1);
    return ids;
  }

  /** The ids of those rows whose time has come for their seed, and -1 for the others. */
  private long[] known(SampleField field, ColumnRows rows, ColumnRef times, Draft draft) {
    long[] shown = none(rows);
    IntList present = new MissingRows(rows.ids()).present();
    if (present.size() == 0) {
      return shown;
    }
    ColumnType type = times.type(snapshot.info());
    Frontier.Spans spans = draft.spans();
    try (Arena scratch = new Arena()) {
      Region values = scratch.allocate((long) present.size() * type.rowBytes());
      snapshot.read(
          new FeatureRequest(
              new ColumnRows(times, rows.ids(), rows.seedRows(), rows.cutoff()).at(present),
              type,
              values));
      for (int i = 0; i < present.size(); i++) {
        int row = present.array()[i];
        long time = Elements.readLong(type.element(), values, (long) i * type.rowBytes());
        long latest = spans == null ? clock.latest() : spans.latest()[draft.seedRow(field, row)];
        if (time <= latest && !EdgeView.isMissing(time)) {
          shown[row] = rows.ids().get(row);
        }
      }
    }
    return shown;
  }
}
