package io.graphflux.live.internal.staging;

import io.graphflux.frame.internal.FeatureEncoder;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.overlay.LiveColumn;
import io.graphflux.live.internal.overlay.ReadPoint;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes a feature column of staged rows from their raw columns, by its {@link Recipe}. */
final class StagedFeatures {
  /** The place of the column in its table. */
  final int place;

  private final StagedTable stage;
  private final String name;
  private final Recipe recipe;
  private final FeatureEncoder encoder;
  private final int[] sources;

  StagedFeatures(StagedTable stage, LiveColumn column) {
    this.stage = stage;
    name = column.name;
    place = stage.table.placeOf(name);
    recipe = column.type().recipe().orElseThrow();
    encoder = new FeatureEncoder(column.type());
    sources = recipe.columns().stream().mapToInt(stage.table::placeOf).toArray();
  }

  /** Sets, by column, what a row has if no event describes it. A raw number is then NaN. */
  void fillIn(byte[][] absent) {
    for (int source = 0; source < sources.length; source++) {
      LiveColumn column = stage.table.columns.get(sources[source]);
      if (!isOneHot(source) && !column.type().shape().isEmpty()) {
        absent[sources[source]] =
            new CellCodec(column.name, column.type())
                .encode(Collections.nCopies(column.type().width(), Double.NaN));
      }
    }
    absent[place] = encoder.encode(source -> absent[sources[source]]);
  }

  /** A value as its column takes it: a list of categories is one text. The vector is refused. */
  Object asCell(int column, Object value) {
    if (column == place) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(name)
              + " is made from raw columns. In its place, give those by name: "
              + Messages.list(recipe.columns())
              + ".");
    }
    Object items = value instanceof Object[] array ? Arrays.asList(array) : value;
    return items instanceof Collection<?> list
            && IntStream.range(0, sources.length).anyMatch(i -> sources[i] == column && isOneHot(i))
        ? list.stream().map(String::valueOf).collect(Collectors.joining("|"))
        : value;
  }

  /**
   * The vector of a row after an event, or null if that gives none of its raw columns.
   *
   * @param id the row, or -1 for a new one
   * @param given the event's values, by column
   */
  byte @Nullable [] make(long id, byte[] @Nullable [] given, byte[][] absent) {
    if (Arrays.stream(sources).allMatch(column -> given[column] == null)) {
      return null;
    }
    List<byte[]> raw =
        Arrays.stream(sources)
            .mapToObj(
                column ->
                    Objects.requireNonNullElseGet(
                        given[column], () -> id < 0 ? absent[column] : current(id, column)))
            .toList();
    for (int source = 0; source < sources.length; source++) {
      FeatureEncoder.refuseGap(recipe, recipe.sources().get(source), raw.get(source));
    }
    return encoder.encode(raw::get);
  }

  /** The vector has its event's time, so it must not hold a raw value of a later time. */
  private byte[] current(long id, int column) {
    String source = stage.table.columns.get(column).name;
    if (stage.wasUpdatedAfterHeldTime(id, column)) {
      throw new IllegalArgumentException(
          "The event may be earlier than the last update of "
              + Messages.quote(source)
              + ", so "
              + name
              + " would show that value before its time. Give all of: "
              + Messages.list(recipe.columns())
              + ".");
    }
    return stage.reader(source, true).bytes(id, ReadPoint.after(stage.commit));
  }

  private boolean isOneHot(int source) {
    return recipe.sources().get(source).kind() == Recipe.Kind.ONE_HOT;
  }
}
