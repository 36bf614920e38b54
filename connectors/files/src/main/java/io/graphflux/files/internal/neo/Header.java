package io.graphflux.files.internal.neo;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A header's fields, each written {@code name:type(space){options}} with any part left out. */
record Header(Path file, char separator, List<Header.Item> fields) {
  static final String ID = "id";
  static final String START = "start_id";
  static final String END = "end_id";
  static final String LABEL = "label";
  static final String TYPE = "type";

  private static final Pattern FIELD =
      Pattern.compile("([^({]*?):(\\w+(?:\\[])?)(?:\\((.*)\\))?\\s*(?:\\{.*})?");
  private static final Pattern MARK = Pattern.compile("(?i):(ID|START_ID)\\s*([({\",;|\t]|$)");
  private static final Map<String, ElementType> SCALARS =
      Map.of(
          "byte",
          ElementType.INT8,
          "short",
          ElementType.INT16,
          "int",
          ElementType.INT32,
          "long",
          ElementType.INT64,
          "float",
          ElementType.FLOAT32,
          "double",
          ElementType.FLOAT64,
          "boolean",
          ElementType.BOOL);
  private static final Set<String> TIMES = Set.of("date", "datetime", "localdatetime");
  private static final Set<String> TEXTS =
      Set.of("string", "char", "time", "localtime", "duration", "point");

  /** The type is in lower case, and the id space is empty for the global one. */
  record Item(String name, String type, String space) {
    static Item parse(String text) {
      Matcher parts = FIELD.matcher(text);
      if (!parts.matches()) {
        return new Item(text, "string", "");
      }
      String type = parts.group(2).toLowerCase(Locale.ROOT);
      return new Item(
          type.equals(LABEL) ? "labels" : parts.group(1).isEmpty() ? text : parts.group(1),
          type,
          Objects.requireNonNullElse(parts.group(3), ""));
    }
  }

  static boolean starts(Path file) {
    return MARK.matcher(TextLines.first(file)).find();
  }

  /** The separator is taken from the header, since the rows' arrays are full of semicolons. */
  static Header read(Path file, ImportJob job) {
    String line = TextLines.first(file);
    char separator =
        Objects.requireNonNullElse(
            job.options().separator,
            (char) "\t,;|".chars().filter(c -> line.indexOf(c) >= 0).findFirst().orElse(','));
    try (TableSource table = open(file, separator, true, job)) {
      Header header = new Header(file, separator, table.names().stream().map(Item::parse).toList());
      if (!List.of(List.of(1L, 0L, 0L), List.of(0L, 1L, 1L))
          .contains(Stream.of(ID, START, END).map(header::count).toList())) {
        throw new GraphFluxException(
            file
                + ", line 1: a header needs one :ID, or one :START_ID and one :END_ID. Mend it, and"
                + " join a composite id into one column.");
      }
      return header;
    }
  }

  static TableSource open(Path file, char separator, boolean headed, ImportJob job) {
    TableSpec spec = TableSpec.ofRows(file);
    spec.header = headed;
    spec.separator = separator;
    spec.comments = Objects.requireNonNullElse(job.options().comments, false);
    return spec.open(job);
  }

  private long count(String type) {
    return fields.stream().filter(field -> field.type.equals(type)).count();
  }

  /** The first column of a type, or -1. */
  int column(String type) {
    return fields.stream().map(Item::type).toList().indexOf(type);
  }

  String space(int column) {
    return fields.get(column).space;
  }

  /** Tells the importer what each column is, but for {@code :TYPE}, which it skips. */
  TableSpec describe(TableSpec spec) {
    for (int column = 0; column < fields.size(); column++) {
      String position = Integer.toString(column + 1);
      switch (fields.get(column).type) {
        case ID -> spec.key = position;
        case START -> spec.source = position;
        case END -> spec.destination = position;
        case LABEL -> spec.categories.add(position);
        case TYPE, "ignore" -> spec.skipped.add(position);
        default -> describeProperty(spec, fields.get(column), position);
      }
    }
    return spec;
  }

  private void describeProperty(TableSpec spec, Item field, String position) {
    String base = field.type.replace("[]", "");
    boolean isArray = !base.equals(field.type);
    ElementType element = SCALARS.get(base);
    if (element == null && !TIMES.contains(base) && !TEXTS.contains(base)) {
      throw new GraphFluxException(
          file
              + ", line 1, column "
              + position
              + ": "
              + Messages.quote(field.type)
              + " is not a type that is read. Write one such as string, long, double or float[], or"
              + " IGNORE.");
    }
    if (element != null && !isArray) {
      spec.types.put(position, ColumnType.of(element));
    } else if (element != null && element != ElementType.BOOL) {
      spec.vectors.put(field.name, position);
    } else if (TIMES.contains(field.type)) {
      spec.times.add(position);
    } else {
      spec.types.put(position, ColumnType.of(ElementType.TEXT));
    }
  }
}
