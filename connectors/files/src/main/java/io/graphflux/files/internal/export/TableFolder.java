package io.graphflux.files.internal.export;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.FileNames;
import io.graphflux.files.internal.yaml.TablesFile;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

/** A folder that is being filled with tables. It names their files and describes their columns. */
final class TableFolder {
  private static final int LONGEST_STEM = 100;
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

  private final Path folder;
  private final TableFormat format;
  private final FileNames stems = new FileNames(LONGEST_STEM);

  TableFolder(Path folder, TableFormat format) {
    this.folder = folder;
    this.format = format;
  }

  /** Writes a table of one column, and gives its file's name. */
  String write(String title, TableColumn column, long rows) {
    return write(title, List.of(column), rows);
  }

  /** Writes a frame after the columns that identify its rows, and gives its entry. */
  Map<String, Object> write(String title, List<TableColumn> ids, Frame frame) {
    Set<String> headers = new HashSet<>();
    List<TableColumn> columns = new ArrayList<>();
    ids.forEach(id -> columns.add(id.named(distinct(id.name(), headers))));
    Map<String, Object> types = new LinkedHashMap<>();
    Map<String, Object> names = new LinkedHashMap<>();
    frame
        .columns()
        .forEach(
            (name, column) -> {
              String header = distinct(name, headers);
              columns.add(TableColumn.of(header, column));
              boolean plain = PLAIN_NAME.matcher(header).matches();
              // Any other name could be read as a position or a range.
              String choice = plain ? header : Integer.toString(columns.size());
              types.put(choice, describe(column.type()));
              if (!plain || !header.equals(name) || name.equals(Names.KEY)) {
                names.put(choice, name);
              }
            });
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("file", write(title, columns, frame.length()));
    putUnlessEmpty(entry, "types", types);
    putUnlessEmpty(entry, "names", names);
    return entry;
  }

  private String write(String title, List<TableColumn> columns, long rows) {
    String name = stems.claim(title) + format.extension();
    Path file = folder.resolve(name);
    try {
      format.write(file, columns, rows);
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("write", file, e);
    }
    return name;
  }

  /** Some readers of tables ignore case, or the blanks around a name. */
  private static String distinct(String wanted, Set<String> taken) {
    return ColumnNames.firstFree(wanted, name -> taken.add(name.strip().toLowerCase(Locale.ROOT)));
  }

  private static Object describe(ColumnType type) {
    return type.classes().isEmpty() && type.timeUnit().isEmpty() && type.recipe().isEmpty()
        ? type.toString()
        : new ObjectMapper().convertValue(ColumnTypeJson.write(type), Map.class);
  }

  static void putUnlessEmpty(Map<String, Object> entry, String key, Map<String, Object> value) {
    if (!value.isEmpty()) {
      entry.put(key, value);
    }
  }

  /** Writes the description, which comes last so that a folder that has one is whole. */
  void finish(Map<String, Object> entries) {
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("version", TablesFile.VERSION);
    document.putAll(format.settings());
    document.putAll(entries);
    DumpSettings settings =
        DumpSettings.builder().setDefaultFlowStyle(FlowStyle.BLOCK).setSplitLines(false).build();
    Path file = folder.resolve(TablesFile.NAME);
    try {
      Files.writeString(
          file, new Dump(settings).dumpToString(document), StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }
}
