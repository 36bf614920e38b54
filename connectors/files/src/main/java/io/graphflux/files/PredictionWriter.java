package io.graphflux.files;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.files.internal.export.GrowingTable;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes a model's outputs for the seeds of one plan to a CSV or Parquet file, like that of {@code
 * graphflux predict}. Each seed is written once, however often its batch comes. It is for one
 * thread at a time.
 *
 * <p>Rows wait in nameless files in the file's folder, and only {@link #finish} creates or replaces
 * the file. A {@code kill -9} during that call leaves a hidden {@code .NAME.partial-...}, which the
 * next write of the file removes.
 *
 * <p>A row starts with the seed's {@code key}, or a link's {@code src} and {@code dst}, and in a
 * temporal plan its {@code time}. Keys are in a batch only if the plan's columns name {@code key}.
 * Without them a row has ids, called {@code n_id}, {@code src_n_id} and {@code dst_n_id}, or for a
 * graph its place in the list, {@code g_id}.
 *
 * <p>Whoever creates a writer closes it. It keeps nothing of a batch, which may be closed once it
 * is written.
 */
public final class PredictionWriter implements AutoCloseable {
  private final @Nullable Plan plan;
  private final @Nullable GraphInfo graph;
  private final GrowingTable table;
  private final WrittenSeeds written;
  private Consumer<String> notices = LoggerFactory.getLogger(PredictionWriter.class)::warn;
  private boolean usable = true;

  private PredictionWriter(Path file, @Nullable Plan plan, @Nullable GraphInfo graph) {
    this.plan = plan;
    this.graph = graph;
    table = new GrowingTable(file);
    written = new WrittenSeeds(table.scratch());
  }

  /**
   * For batches of nodes, triplets or whole graphs. The file ends in {@code .csv} or {@code
   * .parquet}.
   *
   * @throws GraphFluxException if it could not be written
   */
  public static PredictionWriter create(Path file) {
    return new PredictionWriter(file, null, null);
  }

  /**
   * For any batches, and required for links that are not triplets, since only the plan tells which
   * end is the source. Pass {@code loader.graph()}: where nodes have no keys, their ids are then
   * written as {@code key}, {@code src} and {@code dst}.
   */
  public static PredictionWriter create(Path file, Plan plan, GraphInfo graph) {
    return new PredictionWriter(file, plan, graph);
  }

  /** Receives a line about text that CSV does not hold as it is. By default it is logged. */
  public PredictionWriter notices(Consumer<String> listener) {
    notices = listener;
    return this;
  }

  /** As {@link #write(Batch, Frame)}, for one column. */
  public void write(Batch batch, String name, Column values) {
    write(batch, Frame.of(values.length(), Map.of(name, values)));
  }

  /**
   * Copies a row of values for each of the batch's seeds; a link's negatives are no seeds. A seed
   * that was written before, by its {@code input_id}, keeps its first row. Every call has the same
   * columns. After a call that fails the writer can only be closed.
   */
  public void write(Batch batch, Frame values) {
    checkUsable();
    usable = false;
    if (values.length() != batch.seeds().length()) {
      throw new IllegalArgumentException(
          "The batch has "
              + batch.seeds().length()
              + " seeds, but the values have "
              + values.length()
              + " rows. Give a row for each seed, and none for neighbours or negatives.");
    }
    if (values.length() > 0) {
      SeedNames seeds = new SeedNames(batch, plan, graph);
      Map<String, Column> columns = joined(seeds.columns(), values);
      table.expect(columns);
      table.add(columns, written.claim(batch, seeds));
    }
    usable = true;
  }

  private static Map<String, Column> joined(Map<String, Column> seeds, Frame values) {
    Map<String, Column> columns = new LinkedHashMap<>(seeds);
    values
        .columns()
        .forEach(
            (name, column) -> {
              Names.check("column", name);
              if (columns.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
                throw new IllegalArgumentException(
                    "The file has a column "
                        + Messages.quote(name)
                        + " already. Give the values another name.");
              }
              if (column.type().width() == 0) {
                throw new IllegalArgumentException(
                    "The rows of " + Messages.quote(name) + " are empty. Leave the column out.");
              }
              columns.put(name, column);
            });
    return columns;
  }

  /**
   * Puts the file in place, with the rows in the order of their writing, and gives their number.
   *
   * @throws IllegalStateException if there are none
   */
  public long finish() {
    checkUsable();
    usable = false;
    return table.finish(notices);
  }

  /** Drops the rows, unless they were finished. It may be called twice. */
  @Override
  public void close() {
    usable = false;
    table.close();
  }

  private void checkUsable() {
    if (!usable) {
      throw new IllegalStateException("The writer is finished or closed, or a write has failed.");
    }
  }
}
