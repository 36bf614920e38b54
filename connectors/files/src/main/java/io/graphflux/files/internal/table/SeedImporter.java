package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.files.internal.cell.KeyNames;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a table as the seeds of a plan. */
public final class SeedImporter {
  private final TableSource table;
  private final PlanSpec plan;
  private final ImportJob job;
  private final KeyColumns columns;
  private final ColumnNames names;
  private final List<Binding> bindings = new ArrayList<>();
  private final List<Integer> keyColumns = new ArrayList<>();

  private SeedImporter(TableSource table, PlanSpec plan, ImportJob job) {
    this.table = table;
    this.plan = plan;
    this.job = job;
    columns = new KeyColumns(table);
    names = new ColumnNames(List.of(), table.path(), job::notice);
  }

  /** The frame for {@link Plan#seedTable}, whose columns outlive the job. */
  public static Frame read(Path file, PlanSpec plan, ImportJob job) {
    String time = plan.find(PlanKey.TIME).orElse(SeedTable.TIME);
    List<String> inHeader =
        List.of(
            Names.KEY,
            SeedTable.TIME,
            Names.SEED_TIME,
            time,
            Names.EDGE_LABEL,
            SeedTable.NEGATIVES);
    try (TableSource table =
        TableSpec.ofRows(file).open(job, plan.has(PlanKey.LINKS) ? 2 : 1, inHeader)) {
      SeedImporter importer = new SeedImporter(table, plan, job);
      importer.bindAll();
      return importer.readRows();
    }
  }

  private void bindAll() {
    boolean links = plan.has(PlanKey.LINKS);
    columns.skipRowNumbers(links ? 2 : 1, "name it", job::notice);
    String named = plan.find(PlanKey.TIME).orElse(null);
    int time =
        named == null
            ? KeyColumns.NONE
            : columns.take(named::equals, like(named), like(SeedTable.TIME), like(Names.SEED_TIME));
    if (links) {
      int source = columns.take(SeedTable.SOURCE::equalsIgnoreCase, KeyNames::isSource);
      int destination =
          columns.take(SeedTable.DESTINATION::equalsIgnoreCase, KeyNames::isDestination);
      bindOwnKeys(SeedTable.SOURCE, source);
      bindOwnKeys(SeedTable.DESTINATION, destination);
    } else {
      bindOwnKeys(Names.KEY, columns.take(Names.KEY::equalsIgnoreCase, KeyNames::isNode));
    }
    time = time == KeyColumns.NONE && plan.has(PlanKey.TIME) ? columns.take(namelessTime()) : time;
    if (time != KeyColumns.NONE) {
      bind(names.claim(plan.get(PlanKey.TIME)), time, new SeedTimeReader(job, true));
    }
    int[] others = others();
    if (others.length > ColumnBindings.MOST_COLUMNS) {
      throw new GraphFluxException(
          String.format(
              "%s has %s columns beside its keys, and the limit is %s. Join numbers into lists.",
              table.path(), Messages.count(others.length), ColumnBindings.MOST_COLUMNS));
    }
    for (int column : others) {
      String name = table.names().get(column);
      String lower = plain(name);
      if (links && lower.startsWith(SeedTable.NEGATIVES)) {
        bindKeys(SeedTable.NEGATIVES + name.substring(SeedTable.NEGATIVES.length()), column);
      } else {
        boolean isLabel =
            lower.equals(Names.EDGE_LABEL)
                && bindings.stream().noneMatch(other -> other.name().equals(lower));
        bind(
            isLabel ? lower : names.claim(name),
            column,
            ColumnReader.of(table, column, job, same -> new SeedTimeReader(job, false)));
      }
    }
  }

  /** A name as it is compared with ours: {@code Edge Label} is {@code edge_label}. */
  private static String plain(String name) {
    return name.replace(' ', '_').replace('-', '_').toLowerCase(Locale.ROOT);
  }

  private static Predicate<String> like(String ours) {
    return name -> plain(name).equals(plain(ours));
  }

  private int[] others() {
    return columns.free().filter(column -> !table.isSpacer(column)).toArray();
  }

  /** With no column of a usual name, it takes the first that has no other meaning. */
  private void bindOwnKeys(String name, int named) {
    Predicate<String> isMeant =
        like(SeedTable.TIME)
            .or(like(Names.EDGE_LABEL))
            .or(each -> plain(each).startsWith(SeedTable.NEGATIVES));
    int column = named != KeyColumns.NONE ? named : columns.take(isMeant.negate());
    if (column == KeyColumns.NONE) {
      throw new GraphFluxException(
          table.path()
              + " has no column for "
              + Messages.quote(name)
              + ". Add one, or check that it is the right file.");
    }
    if (!table.isNameless(column) && !table.names().get(column).equalsIgnoreCase(name)) {
      job.notice(
          String.format(
              "%s: %s is the column %s. For another, call that one %s.",
              table.path(), name, Messages.quote(table.names().get(column)), name));
    }
    bindKeys(name, column);
  }

  /** Times that went unseen would let each seed fall back on its own, and see the wrong past. */
  private int namelessTime() {
    int[] rest = others();
    if (rest.length == 0 || !Arrays.stream(rest).allMatch(table::isNameless)) {
      job.notice(table.path() + " has no column time, so its rows give their seeds no time.");
      return KeyColumns.NONE;
    }
    if (rest.length > 1) {
      throw new GraphFluxException(
          table.path()
              + " has no header to say which column holds the times. Add one that calls it time.");
    }
    job.notice(table.path() + ": the times are column " + (rest[0] + 1) + ".");
    return rest[0];
  }

  /** Keys are integers only where the file's own type says so. */
  private void bindKeys(String name, int column) {
    keyColumns.add(column);
    Optional<ColumnType> own = table.typeOf(column).filter(NodeCollector::holdsIntegerKeys);
    bind(
        names.claim(name),
        column,
        new TypedReader(job, own.orElse(ColumnType.of(ElementType.TEXT))));
  }

  private void bind(String name, int column, ColumnReader reader) {
    bindings.add(new Binding(name, new int[] {column}, reader));
  }

  private Frame readRows() {
    Frame read = TableImporter.readRows(table, bindings, keyColumns, job);
    Map<String, Column> kept = new LinkedHashMap<>(read.columns());
    kept.replaceAll(
        (name, column) -> column.lifetime() == Lifetime.COLLECTED ? column : column.copy());
    return Frame.of(read.length(), kept);
  }
}
