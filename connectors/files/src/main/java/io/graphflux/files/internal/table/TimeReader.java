package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.cell.Times;
import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.Optional;

/** Reads dates and epoch numbers as times, with -1 for an empty cell. */
final class TimeReader implements ColumnReader {
  private final ImportJob job;
  private final Times times;
  private final Spill values;
  private long missing;
  private boolean allCompactDates = true;
  private boolean allSpreadsheetDates;

  TimeReader(ImportJob job) {
    this.job = job;
    times = new Times(job.options());
    values = new Spill(job.scratch());
    allSpreadsheetDates = job.options().epochUnit == null;
  }

  @Override
  public void read(TableSource table, int[] columns) {
    String cell = table.value(columns[0]).toString();
    try {
      if (Numbers.isMissing(cell)) {
        addMissing();
      } else {
        values.addLong(times.parse(cell));
        allCompactDates = allCompactDates && times.mayBeCompactDate(cell);
        allSpreadsheetDates = allSpreadsheetDates && Times.mayBeSpreadsheetDate(cell);
      }
    } catch (IllegalArgumentException e) {
      throw table.error(
          columns[0], Messages.quote(cell) + " " + e.getMessage() + table.headerAdvice());
    }
  }

  @Override
  public void addMissing() {
    missing++;
    values.addLong(-1);
  }

  @Override
  public Optional<Column> finish(String place) {
    if (allCompactDates && values.byteSize() > missing * Long.BYTES) {
      throw new GraphFluxException(
          String.format(
              "%s: its numbers could be dates or seconds. Pass %s, or %s.",
              place, Setting.DATE_FORMAT.to("yyyyMMdd"), Setting.EPOCH_UNIT.to("s")));
    }
    if (allSpreadsheetDates && values.byteSize() > missing * Long.BYTES) {
      throw new GraphFluxException(place + ": its numbers " + Times.SPREADSHEET_DATES + ".");
    }
    if (missing > 0) {
      job.notice(place + ": " + Messages.count(missing) + " missing times are -1.");
    }
    return Optional.of(job.scratch().column(times.type(), values.finish(Long.BYTES)));
  }
}
