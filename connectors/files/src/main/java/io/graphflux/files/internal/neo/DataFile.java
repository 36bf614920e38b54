package io.graphflux.files.internal.neo;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.TableView;
import java.nio.file.Path;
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
  private static final Pattern ENDING = Pattern.compile("(?i)\\.[ct]sv(\\.gz)?$");
  private static final Pattern HEADER_WORD = Pattern.compile("(?i)[-_.]?headers?|^headers?[-_.]");

  static boolean isTable(Path file) {
    return ENDING.matcher(Folders.nameOf(file)).find();
  }

  /** A file with no header goes with the header file whose name is the longest start of its own. */
  static List<DataFile> pair(List<Path> files, ImportJob job) {
    Map<Path, Header> headers = new LinkedHashMap<>();
    files.stream()
        .filter(Header::starts)
        .forEach(file -> headers.put(file, Header.read(file, job)));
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
              () ->
                  job.notice(
                      file
                          + " is not read: it has no Neo4j header, and no NAME_header.csv shares"
                          + " its NAME."));
    }
    return paired;
  }

  /** A file's name without its ending and the word "header". */
  static String stem(Path file) {
    return HEADER_WORD
        .matcher(ENDING.matcher(Folders.nameOf(file)).replaceFirst(""))
        .replaceFirst("")
        .replaceFirst("^[-_.]", "");
  }

  boolean holdsNodes() {
    return header.column(Header.ID) >= 0;
  }

  /** The rows that pass a test, under the header's names. */
  TableSource open(ImportJob job, Predicate<TableSource> wanted) {
    return new Chosen(
        Header.open(file, header.separator(), file.equals(header.file()), job),
        header.fields().stream().map(Header.Item::name).toList(),
        header.file(),
        wanted);
  }

  private record Chosen(
      TableSource table, List<String> names, Path headerFile, Predicate<TableSource> wanted)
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
                  + ". Mend one of them");
        }
        if (wanted.test(this)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public boolean hasDecimalCommas() {
      return false;
    }
  }
}
