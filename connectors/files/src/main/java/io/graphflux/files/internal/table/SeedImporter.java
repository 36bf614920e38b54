package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.ColumnBindings.Binding;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads a table as the seeds of a plan. */
public final class SeedImporter {
  private final TableSource table;
  private final ImportJob job;
  private final ColumnNames names;
  private final List<Binding> bindings = new ArrayList<>();
  private final IntList keyColumns = new IntList();

  private SeedImporter(TableSource table, ImportJob job) {
    this.table = table;
    this.job = job;
    names = new ColumnNames(List.of(), table.path(), job::notice);
  }

  /** The frame for {@link Plan#seedTable}, whose columns outlive the job. */
  public static Frame read(Path file, PlanSpec plan, ImportJob job) {
    try (TableSource table =
        TableSpec.ofRows(file)
            .open(job, plan.has(PlanKey.LINKS) ? 2 : 1, SeedHeader.namesFor(plan))) {
      SeedImporter importer = new SeedImporter(table, job);
      importer.bindAll(new SeedHeader(table, plan, job), plan);
      return importer.readRows();
    }
  }

  private void bindAll(SeedHeader header, PlanSpec plan) {
    header.keys().forEach((column, name) -> bindKeys(name, column));
    if (header.time() >= 0) {
      bind(names.claim(plan.get(PlanKey.TIME)), header.time(), new SeedTimeReader(job, true));
    }
    int[] others = header.others();
    if (others.length > ColumnBindings.MOST_COLUMNS) {
      throw new GraphFluxException(
          table.path()
              + " has "
              + Messages.count(others.length)
              + " columns beside its keys, and the limit is "
              + ColumnBindings.MOST_COLUMNS
              + ". Join numbers into lists.");
    }
    for (int column : others) {
      String name = table.names().get(column);
      String lower = SeedHeader.plain(name);
      if (plan.has(PlanKey.LINKS) && lower.startsWith(SeedTable.NEGATIVES)) {
        bindKeys(SeedTable.NEGATIVES + name.substring(SeedTable.NEGATIVES.length()), column);
      } else if (lower.equals(Names.EDGE_LABEL)
          && bindings.stream().noneMatch(other -> other.name().equals(lower))) {
        bind(lower, column, readerOf(column));
      } else {
        bind(names.claim(name), column, readerOf(column));
      }
    }
  }

  /** Keys are integers only where the file's own type says so. */
  private void bindKeys(String name, int column) {
    keyColumns.add(column);
    ColumnType type =
        table
            .typeOf(column)
            .filter(NodeCollector::holdsIntegerKeys)
            .orElse(ColumnType.of(ElementType.TEXT));
    bind(names.claim(name), column, new TypedReader(job, type));
  }

  private ColumnReader readerOf(int column) {
    return table
        .typeOf(column)
        .<ColumnReader>map(
            type ->
                type.timeUnit().isPresent()
                    ? new SeedTimeReader(job, false)
                    : new TypedReader(job, type))
        .orElseGet(() -> new PlainReader(job));
  }

  private void bind(String name, int column, ColumnReader reader) {
    bindings.add(new Binding(name, new int[] {column}, reader));
  }

  private Frame readRows() {
    ColumnSet columns = new ColumnSet();
    columns.join(table.path(), bindings);
    long count = 0;
    for (TableScan rows = new TableScan(table, job); rows.next(); count++) {
      for (int i = 0; i < keyColumns.size(); i++) {
        NodeCollector.keyAt(table, (int) keyColumns.get(i));
      }
      bindings.forEach(binding -> binding.reader().read(table, binding.columns()));
    }
    Map<String, Column> read = columns.finish(job);
    read.replaceAll(
        (name, column) -> column.lifetime() == Lifetime.COLLECTED ? column : column.copy());
    return Frame.of(count, read);
  }
}
