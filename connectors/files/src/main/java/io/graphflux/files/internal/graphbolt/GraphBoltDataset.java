package io.graphflux.files.internal.graphbolt;

import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.yaml.YamlFile;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A folder that GraphBolt's {@code OnDiskDataset} opens, as it is before preprocessing. */
public final class GraphBoltDataset implements Format {
  private static final String METADATA = "metadata.yaml";

  @Override
  public String name() {
    return "a GraphBolt dataset";
  }

  @Override
  public boolean recognises(Path source) {
    return Files.isRegularFile(source.resolve(METADATA)) || source.endsWith(METADATA);
  }

  @Override
  public void read(Path source, ImportJob job) {
    Path file = Files.isDirectory(source) ? source.resolve(METADATA) : source;
    YamlFile.read(file, new Reader(new DatasetFiles(file, job), job.builder())::read);
  }

  /** The items of a list that may be left out. */
  static List<Json> entries(Json list) {
    return list.optional(all -> all.list(entry -> entry)).orElse(List.of());
  }

  static String nodeType(Json entry) {
    return entry.get("type").optional(Json::text).orElse(Graph.DEFAULT_TYPE);
  }

  private static final class Reader {
    private final DatasetFiles files;
    private final GraphBuilder builder;
    private final Map<String, Integer> nodeCounts = new LinkedHashMap<>();
    private final Map<Relation, Long> edgeCounts = new LinkedHashMap<>();
    private final Map<Object, ColumnNames> names = new HashMap<>();

    Reader(DatasetFiles files, GraphBuilder builder) {
      this.files = files;
      this.builder = builder;
    }

    GraphBuilder read(Json dataset) {
      if (dataset.get("graph_topology").isPresent()) {
        throw new IllegalArgumentException(
            "its graph is preprocessed, in a PyTorch pickle. Import the folder that it was made"
                + " from");
      }
      Json graph = dataset.get("graph");
      entries(graph.get("nodes")).forEach(this::readNodes);
      entries(graph.get("edges")).forEach(this::readEdges);
      entries(graph.get("feature_data")).forEach(this::readFeature);
      entries(dataset.get("feature_data")).forEach(this::readFeature);
      List<Json> tasks = entries(dataset.get("tasks"));
      for (int t = 0; t < tasks.size(); t++) {
        String prefix = t == 0 ? "" : "task" + t + "_";
        new NodeTask(files, nodeCounts, prefix)
            .read(tasks.get(t))
            .forEach(
                (type, labels) ->
                    builder.nodeColumn(type, claim(type, prefix + Names.LABEL), labels));
      }
      return builder;
    }

    private void readNodes(Json entry) {
      int count = (int) entry.get("num").count(NodeSet.MOST_NODES);
      if (nodeCounts.put(nodeType(entry), count) != null) {
        throw new IllegalArgumentException(
            "node type " + Messages.quote(nodeType(entry)) + " is listed twice");
      }
      builder.nodes(nodeType(entry), count);
    }

    private void readEdges(Json entry) {
      Relation relation = relation(entry);
      Messages.named(nodeCounts, relation.source(), "node type");
      Messages.named(nodeCounts, relation.destination(), "node type");
      List<Column> ends = files.edges(entry);
      if (edgeCounts.put(relation, ends.get(0).length()) != null) {
        throw new IllegalArgumentException("relation " + relation + " is listed twice");
      }
      builder.edges(relation, ends.get(0), ends.get(1));
    }

    private void readFeature(Json entry) {
      String name = entry.get("name").text();
      String domain = entry.get("domain").text();
      if (domain.equals("node")) {
        String type = nodeType(entry);
        builder.nodeColumn(
            type,
            claim(type, name),
            files.array(entry).column(Messages.named(nodeCounts, type, "node type"), "nodes"));
      } else if (domain.equals("edge")) {
        Relation relation = relation(entry);
        builder.edgeColumn(
            relation,
            claim(relation, name),
            files.array(entry).column(Messages.named(edgeCounts, relation, "relation"), "edges"));
      } else {
        files
            .job()
            .notice(
                files.folder()
                    + ": the feature "
                    + Messages.quote(name)
                    + " is of neither nodes nor edges, and is left out.");
      }
    }

    private static Relation relation(Json entry) {
      return entry.get("type").optional(Json::text).map(Relation::parse).orElse(Relation.DEFAULT);
    }

    private String claim(Object type, String name) {
      return names
          .computeIfAbsent(
              type, absent -> new ColumnNames(List.of(), files.folder(), files.job()::notice))
          .claim(name);
    }
  }
}
