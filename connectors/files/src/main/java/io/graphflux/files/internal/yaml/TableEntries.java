package io.graphflux.files.internal.yaml;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the entries of a YAML description into tables. */
final class TableEntries {
  private static final List<String> TEXT_KEYS =
      List.of("header", "separator", "comments", "escaped");
  private static final List<String> COLUMN_KEYS =
      List.of(
          "file",
          "features",
          "vectors",
          "label",
          "regression",
          "categories",
          "time",
          "skip",
          "types",
          "names");
  private static final Pattern TYPE =
      Pattern.compile("([^\\[]*)(?:\\[([0-9]{1,9}(?:, *[0-9]{1,9})*)\\])?");
  private static final Map<String, TableSpec.Keys> KEY_TYPES =
      new TreeMap<>(
          Map.of(
              "text",
              TableSpec.Keys.TEXT,
              "int64",
              TableSpec.Keys.INT64,
              "numbered",
              TableSpec.Keys.NUMBERED));

  private final Path description;
  private final Json document;

  private final boolean isUnpacked;

  /** A description that was unpacked from an archive may name only files beside or below it. */
  TableEntries(Path description, Json document, boolean isUnpacked) {
    this.isUnpacked = isUnpacked;
    this.description = description;
    this.document = document;
  }

  /** Refuses any key but these, and those that say how text is written. */
  static Json allow(Json entry, List<String> keys) {
    return entry.allowOnly(Stream.concat(keys.stream(), TEXT_KEYS.stream()).toList());
  }

  static List<Json> oneOrMore(Json value) {
    return value.isList() ? value.list(item -> item) : value.optional(List::of).orElse(List.of());
  }

  static <T> Map<String, T> members(Json value, Function<Json, T> reader) {
    return value.isPresent() ? value.map(reader) : Map.of();
  }

  static String nodeType(Json entry) {
    return entry.get("type").optional(Json::text).orElse(Graph.DEFAULT_TYPE);
  }

  TableSpec nodes(Json entry) {
    String type = nodeType(entry);
    TableSpec spec = TableSpec.ofNodes(type, path(entry.get("file")));
    fill(
        spec,
        entry,
        Names.FEATURES,
        "type",
        "key",
        "key_type",
        "split_column",
        "splits",
        "foreign_keys",
        "standardize",
        "one_hot");
    fillRecipe(spec, entry);
    spec.key = column(entry.get("key"));
    spec.keys =
        entry
            .get("key_type")
            .optional(kind -> Messages.named(KEY_TYPES, kind.text(), "key_type"))
            .orElse(null);
    spec.splitColumn = column(entry.get("split_column"));
    spec.foreignKeys.putAll(
        members(
            entry.get("foreign_keys"),
            key ->
                new Relation(
                    type,
                    key.allowOnly(List.of("relation", "type")).get("relation").text(),
                    nodeType(key))));
    return spec;
  }

  TableSpec edges(Json entry) {
    String name = entry.get("relation").optional(Json::text).orElse(Relation.DEFAULT.name());
    Relation relation =
        name.contains(":")
            ? Relation.parse(name)
            : new Relation(Graph.DEFAULT_TYPE, name, Graph.DEFAULT_TYPE);
    TableSpec spec = TableSpec.ofEdges(relation, path(entry.get("file")));
    spec.isUntyped = !name.contains(":");
    fill(
        spec,
        entry,
        Names.EDGE_FEATURES,
        "relation",
        "source",
        "destination",
        "relation_column",
        "splits",
        "standardize",
        "one_hot");
    fillRecipe(spec, entry);
    spec.source = column(entry.get("source"));
    spec.destination = column(entry.get("destination"));
    spec.relationColumn = column(entry.get("relation_column"));
    return spec;
  }

  /** A table with no keys, whose entry may also have {@code otherKeys}. */
  TableSpec rows(Json entry, String... otherKeys) {
    TableSpec spec = TableSpec.ofRows(path(entry.get("file")));
    fill(spec, entry, Names.FEATURES, otherKeys);
    return spec;
  }

  /** A table that is given by its path alone. */
  TableSpec file(Json path) {
    TableSpec spec = TableSpec.ofRows(path(path));
    fillText(spec, document);
    return spec;
  }

  private Path path(Json path) {
    return isUnpacked
        ? Folders.inside(description.resolveSibling(""), path.text(), description)
        : description.resolveSibling(path.text());
  }

  private void fill(TableSpec spec, Json entry, String features, String... otherKeys) {
    allow(entry, Stream.concat(Arrays.stream(otherKeys), COLUMN_KEYS.stream()).toList());
    fillText(spec, document);
    fillText(spec, entry);
    entry
        .get("features")
        .optional(TableEntries::vector)
        .ifPresent(columns -> spec.vectors.put(features, columns));
    spec.vectors.putAll(members(entry.get("vectors"), TableEntries::vector));
    spec.label = column(entry.get("label"));
    spec.regression = column(entry.get("regression"));
    spec.categories.addAll(columns(entry.get("categories")));
    spec.times.addAll(columns(entry.get("time")));
    spec.skipped.addAll(columns(entry.get("skip")));
    spec.types.putAll(members(entry.get("types"), TableEntries::type));
    spec.renamed.putAll(members(entry.get("names"), Json::text));
  }

  private static void fillRecipe(TableSpec spec, Json entry) {
    spec.standardized.addAll(columns(entry.get("standardize")));
    spec.oneHot.addAll(columns(entry.get("one_hot")));
  }

  private static void fillText(TableSpec spec, Json entry) {
    spec.header = entry.get("header").optional(Json::bool).orElse(spec.header);
    spec.comments = entry.get("comments").optional(Json::bool).orElse(spec.comments);
    spec.escaped = entry.get("escaped").optional(Json::bool).orElse(spec.escaped);
    spec.separator =
        entry.get("separator").optional(TableEntries::separator).orElse(spec.separator);
  }

  private static Character separator(Json value) {
    String text = value.text();
    return switch (text) {
      case "tab", "\\t" -> '\t';
      case "space" -> ' ';
      default -> {
        if (!text.matches("[^\"\r\n]") || text.length() != 1) {
          throw new IllegalArgumentException(
              "a separator is tab, space, or one character that is no quote or line break, unlike "
                  + Messages.quote(text));
        }
        yield text.charAt(0);
      }
    };
  }

  private static @Nullable String column(Json value) {
    return value.optional(TableEntries::nameOrPosition).orElse(null);
  }

  private static String nameOrPosition(Json value) {
    try {
      return Integer.toString(value.int32());
    } catch (IllegalArgumentException notAPosition) {
      return value.text();
    }
  }

  private static List<String> columns(Json value) {
    return oneOrMore(value).stream().map(TableEntries::nameOrPosition).toList();
  }

  private static String vector(Json value) {
    return String.join(",", columns(value));
  }

  /** {@code float32[3, 4]}, or the object that a graph's description has for a type. */
  private static ColumnType type(Json value) {
    if (!value.isText()) {
      value.allowOnly(List.of("dtype", "shape", "classes", "time_unit", "recipe"));
      return value.get("classes").isPresent() && !value.get("dtype").isPresent()
          ? ColumnType.of(ElementType.INT64).withClasses(columns(value.get("classes")))
          : ColumnTypeJson.read(value);
    }
    Matcher parts = TYPE.matcher(value.text());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "a type is written like int64 or float32[3, 4], unlike " + Messages.quote(value.text()));
    }
    List<Integer> shape =
        parts.group(2) == null
            ? List.of()
            : Pattern.compile(", *").splitAsStream(parts.group(2)).map(Integer::valueOf).toList();
    return ColumnTypeJson.read(Json.of(Json.tree(Map.of("dtype", parts.group(1), "shape", shape))));
  }
}
