package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;

/** A pass over a table that reports its progress. */
public final class TableScan {
  private static final int ROWS_PER_REPORT = 1 << 12;

  private final TableSource table;
  private final ImportJob job;
  private final String step;
  private long rows;

  public TableScan(TableSource table, ImportJob job) {
    this.table = table;
    this.job = job;
    step = "reading " + table.path();
  }

  public boolean next() {
    if (rows++ % ROWS_PER_REPORT == 0) {
      job.progress(step, table.shareRead());
    }
    return table.next();
  }
}
