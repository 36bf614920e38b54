package io.graphflux.files.internal.dglcsv;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.yaml.YamlFile;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code meta.yaml} says, with DGL's defaults for what it leaves out. */
record MetaYaml(Map<String, Part> nodes, Map<Relation, Part> edges, @Nullable Part graphs) {
  /** A table, the column that names each row's graph, and the columns that name nodes. */
  record Part(Path file, char separator, String graphField, List<String> idFields) {}

  static MetaYaml read(Path file) {
    return YamlFile.read(file, json -> new Parser(file, separator(json)).parse(json));
  }

  private static char separator(Json json) {
    String separator = text(json, "separator", ",").replace("\\t", "\t");
    if (separator.length() != 1 || "\"\r\n".contains(separator)) {
      throw new IllegalArgumentException(
          "separator must be one character, unlike " + Messages.quote(separator));
    }
    return separator.charAt(0);
  }

  private static String text(Json json, String key, String otherwise) {
    return json.get(key).optional(Json::text).orElse(otherwise);
  }

  private record Parser(Path file, char separator) {
    MetaYaml parse(Json json) {
      String version = text(json, "version", "1.0.0");
      if (!version.equals("1.0.0")) {
        throw new IllegalArgumentException(
            "version " + Messages.quote(version) + " is not read, only 1.0.0");
      }
      Map<String, Part> nodes = new LinkedHashMap<>();
      for (Json entry : json.get("node_data").list(item -> item)) {
        put(nodes, nodeType(text(entry, "ntype", "_V")), part(entry, "node_id"));
      }
      if (nodes.isEmpty()) {
        throw new IllegalArgumentException("node_data lists no file. Add one");
      }
      Map<Relation, Part> edges = new LinkedHashMap<>();
      for (Json entry : json.get("edge_data").list(item -> item)) {
        put(edges, relation(entry, nodes.keySet()), part(entry, "src_id", "dst_id"));
      }
      return new MetaYaml(
          nodes, edges, json.get("graph_data").optional(entry -> part(entry)).orElse(null));
    }

    private Part part(Json entry, String... ids) {
      return new Part(
          Folders.inside(
              Objects.requireNonNullElse(file.getParent(), Path.of("")),
              entry.get("file_name").text(),
              file),
          separator,
          text(entry, "graph_id_field", "graph_id"),
          Arrays.stream(ids).map(id -> text(entry, id + "_field", id)).toList());
    }

    private static Relation relation(Json entry, Set<String> types) {
      List<String> names =
          entry
              .get("etype")
              .optional(list -> list.list(Json::text))
              .orElse(List.of("_V", "_E", "_V"));
      if (names.size() != 3
          || !types.contains(nodeType(names.get(0)))
          || !types.contains(nodeType(names.get(2)))) {
        throw new IllegalArgumentException(
            "etype ["
                + Messages.list(names)
                + "] is not [source, name, destination] with types of node_data: "
                + Messages.list(types));
      }
      return new Relation(
          nodeType(names.get(0)),
          names.get(1).equals("_E") ? Relation.DEFAULT.name() : names.get(1),
          nodeType(names.get(2)));
    }

    private static String nodeType(String name) {
      Names.checkNodeType(name);
      return name.equals("_V") ? Graph.DEFAULT_TYPE : name;
    }

    private static <K> void put(Map<K, Part> parts, K type, Part part) {
      if (parts.put(type, part) != null) {
        throw new IllegalArgumentException(
            "the type " + Messages.quote(type) + " has two files. Join them into one");
      }
    }
  }
}
