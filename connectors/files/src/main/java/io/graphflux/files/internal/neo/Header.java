package io.graphflux.files.internal.neo;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.text.TextBytes;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The fields of a file's first line. */
record Header(Path file, char separator, List<Field> fields) {
  private static final int MOST_DIMENSIONS = 4096;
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

  /** The separator is taken from the header, since the rows' arrays are full of semicolons. */
  static Header read(Path file, Dialect dialect, ImportJob job) {
    String line = TextBytes.firstLine(file).replaceAll("\\{[^{}]*}", "");
    char separator =
        Objects.requireNonNullElse(
            job.options().separator,
            (char) "\t,;|".chars().filter(c -> line.indexOf(c) >= 0).findFirst().orElse(','));
    try (TableSource table = open(file, separator, true, job)) {
      boolean ofEdges =
          table.names().stream().anyMatch(name -> name.matches("(?i)~(from|to)(:.*)?"));
      Header header =
          new Header(
              file,
              separator,
              table.names().stream()
                  .map(
                      name ->
                          dialect == Dialect.NEO4J
                              ? Field.ofNeo4j(name)
                              : Field.ofNeptune(name, ofEdges))
                  .toList());
      if (!List.of(List.of(1L, 0L, 0L), List.of(0L, 1L, 1L))
          .contains(Stream.of(Field.ID, Field.START, Field.END).map(header::count).toList())) {
        throw new GraphFluxException(file + ", line 1: " + dialect.headerRule + ".");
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
    return fields.stream().filter(field -> field.type().equals(type)).count();
  }

  /** The first column of a type, or -1. */
  int column(String type) {
    return fields.stream().map(Field::type).toList().indexOf(type);
  }

  String space(int column) {
    return fields.get(column).space();
  }

  /** Tells the importer what each column is, but for {@code :TYPE}, which it skips. */
  TableSpec describe(TableSpec spec) {
    for (int column = 0; column < fields.size(); column++) {
      String position = Integer.toString(column + 1);
      switch (fields.get(column).type()) {
        case Field.ID -> spec.key = position;
        case Field.START -> spec.source = position;
        case Field.END -> spec.destination = position;
        case Field.LABEL -> spec.categories.add(position);
        case Field.TYPE, Field.EDGE_ID, "ignore" -> spec.skipped.add(position);
        case "vector" -> spec.types.put(position, vectorType(column));
        default -> describeProperty(spec, column, position);
      }
    }
    return spec;
  }

  private void describeProperty(TableSpec spec, int column, String position) {
    Field field = fields.get(column);
    String base = field.type().replace("[]", "");
    boolean isArray = !base.equals(field.type());
    ElementType element = SCALARS.get(base);
    if (element == null && !TIMES.contains(base) && !TEXTS.contains(base)) {
      throw error(
          column,
          Messages.quote(field.type())
              + " is not a type that is read. Write one such as string, long, double or float[], or"
              + " IGNORE");
    }
    if (element != null && !isArray) {
      spec.types.put(position, ColumnType.of(element));
    } else if (element != null && element != ElementType.BOOL) {
      spec.vectors.put(field.name(), position);
    } else if (TIMES.contains(field.type())) {
      spec.times.add(position);
    } else {
      spec.types.put(position, ColumnType.of(ElementType.TEXT));
    }
  }

  private ColumnType vectorType(int column) {
    Field field = fields.get(column);
    ElementType element =
        SCALARS.get(field.option("coordinateType").orElse("").toLowerCase(Locale.ROOT));
    int width =
        field
            .option("dimensions")
            .filter(text -> text.matches("[0-9]{1,9}"))
            .map(Integer::parseInt)
            .orElse(0);
    if (element == null || element == ElementType.BOOL || width < 1 || width > MOST_DIMENSIONS) {
      throw error(
          column,
          "a vector has 1 to "
              + MOST_DIMENSIONS
              + " numbers. Write it as in \"v:vector{coordinateType:float,dimensions:3}\", with the"
              + " quotes");
    }
    return ColumnType.of(element, width);
  }

  /** The columns of times, each with the zone of values that name none. */
  Map<Integer, ZoneId> zones() {
    Map<Integer, ZoneId> zones = new HashMap<>();
    for (int column = 0; column < fields.size(); column++) {
      String zone = fields.get(column).option("timezone").orElse("Z");
      try {
        if (TIMES.contains(fields.get(column).type())) {
          zones.put(column, ZoneId.of(zone.replace(' ', '_')));
        }
      } catch (DateTimeException e) {
        throw error(
            column,
            Messages.quote(zone)
                + " is not a time zone. Write one such as Europe/Stockholm or +02:00");
      }
    }
    return zones;
  }

  private GraphFluxException error(int column, String cause) {
    return new GraphFluxException(file + ", line 1, column " + (column + 1) + ": " + cause + ".");
  }
}
