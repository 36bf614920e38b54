package io.graphflux.files.internal.neo;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.TableView;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A file of rows and its header, which is its first line or that of another file. */
record DataFile(Path file, Header header) {
  private static final Pattern HEADER_WORD = Pattern.compile("(?i)[-_.]?headers?|^headers?[-_.]");

  /** A file with no header goes with the header file whose name is the longest start of its own. */
  static List<DataFile> pair(List<Path> files, Dialect dialect, ImportJob job) {
    Map<Path, Header> headers = new LinkedHashMap<>();
    files.stream()
        .filter(dialect::hasHeader)
        .forEach(file -> headers.put(file, Header.read(file, dialect, job)));
    List<DataFile> paired = new ArrayList<>();
    for (Path file : files) {
      Optional.ofNullable(headers.get(file))
          .or(
              () ->
                  headers.values().stream()
                      .filter(header -> HEADER_WORD.matcher(Folders.nameOf(header.file())).find())
                      .filter(header -> Folders.nameOf(file).startsWith(stem(header.file())))
                      .max(Comparator.comparingInt(header -> stem(header.file()).length())))
          .ifPresentOrElse(
              header -> paired.add(new DataFile(file, header)),
              () -> job.notice(file + " is not read: " + dialect.whyNotRead + "."));
    }
    return paired;
  }

  /** A file's name without its ending and the word "header". */
  static String stem(Path file) {
    return HEADER_WORD
        .matcher(Dialect.ENDING.matcher(Folders.nameOf(file)).replaceFirst(""))
        .replaceFirst("")
        .replaceFirst("^[-_.]", "");
  }

  boolean holdsNodes() {
    return header.column(Field.ID) >= 0;
  }

  /** The rows that pass a test, under the header's names. */
  TableSource open(ImportJob job, Predicate<TableSource> wanted) {
    Map<Integer, ZoneId> zones = header.zones();
    if (job.options().dateFormat != null) {
      zones.values().removeIf(ZoneOffset.UTC::equals);
    }
    return new Chosen(
        Header.open(file, header.separator(), file.equals(header.file()), job),
        header.fields().stream().map(Field::name).toList(),
        header.file(),
        zones,
        wanted);
  }

  private record Chosen(
      TableSource table,
      List<String> names,
      Path headerFile,
      Map<Integer, ZoneId> zones,
      Predicate<TableSource> wanted)
      implements TableView {
    @Override
    public boolean next() {
      while (table.next()) {
        if (table.names().size() != names.size()) {
          throw table.error(
              "it has "
                  + table.names().size()
                  + " cells, and "
                  + headerFile
                  + " names "
                  + names.size()
                  + ". Fix one of them");
        }
        if (wanted.test(this)) {
          return true;
        }
      }
      return false;
    }

    /** A time of another form is left to the importer, unless it would lose the header's zone. */
    @Override
    public Cell cell(int column) {
      Cell cell = table.cell(column);
      ZoneId zone = zones.isEmpty() ? null : zones.get(column);
      if (zone == null || cell.isEmpty()) {
        return cell;
      }
      try {
        Optional<String> moment = CypherTimes.inUtc(cell.toString(), zone);
        if (moment.isEmpty() && !zone.equals(ZoneOffset.UTC)) {
          throw new DateTimeException("no form of ISO 8601");
        }
        return moment.map(text -> new Cell().view(text)).orElse(cell);
      } catch (DateTimeException e) {
        throw error(
            column,
            Messages.quote(cell)
                + " is not a valid date or time. Write it as in 2015-07-21T21:40:32+02:00");
      }
    }

    @Override
    public boolean hasDecimalCommas() {
      return false;
    }
  }
}
