package io.graphflux.files.internal.npy;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Arrays whose names say what they are.
 *
 * <pre>
 * edge_index, edge_NAME                   the edges of a homogeneous graph, and their columns
 * edge_index__SRC__REL__DST, NAME__SRC__REL__DST    the same for a relation
 * NAME__TYPE, NAME_idx__TYPE              a node type's column or split
 * NAME, NAME_idx                          the same for the only type, or the target type
 * node_ptr, edge_ptr                      a list; y and splits are then of its graphs
 * </pre>
 */
final class NamedLayout {
  static final String JOIN = "__";
  static final String SPLIT_SUFFIX = "_idx";
  static final String EDGE_PREFIX = "edge_";

  /** What {@code meta.json} may add: node counts and relations in their order, and the target. */
  record Hints(Map<String, Long> counts, List<Relation> relations, Optional<String> target) {
    static final Hints NONE = new Hints(Map.of(), List.of(), Optional.empty());

    static Hints read(Json meta, boolean typed) {
      Function<Json, Long> count = json -> json.count(NodeSet.MOST_NODES);
      return new Hints(
          meta.get("num_nodes")
              .optional(
                  json -> typed ? json.map(count) : Map.of(Graph.DEFAULT_TYPE, count.apply(json)))
              .orElse(Map.of()),
          meta.get("edge_types")
              .optional(
                  all ->
                      all.list(
                          each ->
                              Relation.parse(String.join(":", each.get("type").list(Json::text)))))
              .orElse(List.of()),
          meta.get("target").optional(Json::text));
    }
  }

  private final NamedArrays arrays;
  private final Hints hints;
  private final ImportJob job;
  private final boolean typed;
  private final Map<String, Long> counts;
  private final Map<Object, ColumnNames> columnNames = new HashMap<>();

  NamedLayout(NamedArrays arrays, Hints hints, ImportJob job) {
    this.arrays = arrays;
    this.hints = hints;
    this.job = job;
    typed = isTyped(arrays);
    counts = new LinkedHashMap<>(hints.counts);
  }

  static boolean isTyped(NamedArrays arrays) {
    return !arrays.has(Names.EDGE_INDEX);
  }

  static boolean isEdgeIndex(String name) {
    return name.equals(Names.EDGE_INDEX) || name.startsWith(Names.EDGE_INDEX + JOIN);
  }

  void read() {
    counts.forEach((type, count) -> job.builder().nodes(type, count.intValue()));
    if (arrays.has(ListArrays.NODE_PTR)) {
      readList();
    } else if (typed) {
      readTyped();
    } else {
      NpyArray edgeIndex = arrays.get(Names.EDGE_INDEX);
      addEdges(Relation.DEFAULT, edgeIndex.edgeEnds(0), edgeIndex.edgeEnds(1));
    }
    // What is left has no type in its name. Features come first, as the surest count of nodes.
    List<String> rest =
        arrays.unused().stream()
            .sorted(Comparator.comparing(name -> !name.equals(Names.FEATURES)))
            .toList();
    if (!rest.isEmpty()) {
      String target = typed ? target(rest) : Graph.DEFAULT_TYPE;
      rest.forEach(name -> addToNodes(target, name, arrays.get(name)));
    }
  }

  private void readTyped() {
    Set<Relation> relations = new LinkedHashSet<>(hints.relations);
    for (String name : arrays.unused()) {
      List<String> parts = List.of(name.split(JOIN, -1));
      if (isEdgeIndex(name)) {
        if (parts.size() < 4) {
          throw arrays
              .get(name)
              .bad(
                  "a relation's edges are called edge_index__SOURCE__NAME__DESTINATION. Rename it");
        }
        relations.add(
            new Relation(
                parts.get(1),
                String.join(JOIN, parts.subList(2, parts.size() - 1)),
                parts.get(parts.size() - 1)));
      } else if (parts.size() == 2) {
        addToNodes(parts.get(1), parts.get(0), arrays.get(name));
      }
    }
    for (Relation relation : relations) {
      NpyArray edgeIndex = arrays.get(Names.EDGE_INDEX + suffix(relation));
      addEdges(relation, edgeIndex.edgeEnds(0), edgeIndex.edgeEnds(1));
    }
  }

  static String suffix(Relation relation) {
    return String.join(JOIN, "", relation.source(), relation.name(), relation.destination());
  }

  private void readList() {
    NpyArray starts = arrays.get(ListArrays.NODE_PTR);
    long graphs = starts.length() - 1;
    long nodes = graphs < 1 ? -1 : starts.integers().getLong(graphs);
    if (nodes < 0 || Math.max(graphs, nodes) > NodeSet.MOST_NODES) {
      throw starts.bad("it needs an offset for each graph, and then the number of nodes");
    }
    Column nodePtr = ListArrays.ptr(starts, graphs, nodes);
    counts.put(Graph.DEFAULT_TYPE, nodes);
    job.builder().nodes((int) nodes);
    NpyArray edgeIndex = arrays.get(Names.EDGE_INDEX);
    NpyArray edgePtr = arrays.get(ListArrays.EDGE_PTR);
    addEdges(
        Relation.DEFAULT,
        ListArrays.runningEnds(edgeIndex, 0, edgePtr, nodePtr, job.scratch()),
        ListArrays.runningEnds(edgeIndex, 1, edgePtr, nodePtr, job.scratch()));
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<String, Column> splits = new LinkedHashMap<>();
    for (String name : arrays.unused()) {
      NpyArray array = arrays.get(name);
      if (name.endsWith(SPLIT_SUFFIX)) {
        splits.put(splitName(name), Column.of(array.ids()));
      } else if (array.length() == graphs && (graphs != nodes || name.equals(Names.LABEL))) {
        columns.put(claim(List.of(), name), array.column());
      } else {
        addToNodes(Graph.DEFAULT_TYPE, name, array);
      }
    }
    job.list(
        new Members(
            Frame.of(graphs, columns),
            Map.of(),
            splits,
            Map.of(Graph.DEFAULT_TYPE, nodePtr),
            Map.of()));
  }

  private void addEdges(Relation relation, Column sources, Column destinations) {
    job.builder().edges(relation, sources, destinations);
    String suffix = typed ? suffix(relation) : "";
    for (String file : arrays.unused()) {
      if (typed ? file.endsWith(suffix) && !isEdgeIndex(file) : file.startsWith(EDGE_PREFIX)) {
        String name = claim(relation, file.substring(0, file.length() - suffix.length()));
        job.builder()
            .edgeColumn(relation, name, arrays.get(file).column(sources.length(), "edges"));
      }
    }
  }

  private void addToNodes(String type, String name, NpyArray array) {
    if (name.endsWith(SPLIT_SUFFIX)) {
      job.builder().split(type, splitName(name), array.ids());
    } else if (array.rank() == 0) {
      readSingleValue(type, name, array);
    } else {
      long count = requireNonNull(counts.computeIfAbsent(type, absent -> array.length()));
      job.builder().nodeColumn(type, claim(type, name), array.column(count, "nodes"));
    }
  }

  private void readSingleValue(String type, String name, NpyArray array) {
    Column value = array.column();
    if (name.equals("num_nodes") && value.type().element().isInteger()) {
      job.builder().nodes(type, (int) Math.max(-1, Math.min(value.getLong(0), Integer.MAX_VALUE)));
    } else {
      job.notice(
          arrays.source() + ": " + Messages.quote(name) + " is a single value, and is left out.");
    }
  }

  /** The declared target, else the only node type that has as many nodes as there are labels. */
  private String target(List<String> untyped) {
    if (hints.target.isPresent()) {
      return hints.target.get();
    }
    long labels = arrays.has(Names.LABEL) ? arrays.get(Names.LABEL).length() : -1;
    List<String> fitting =
        counts.entrySet().stream()
            .filter(type -> counts.size() == 1 || type.getValue() == labels)
            .map(Map.Entry::getKey)
            .toList();
    if (fitting.size() != 1) {
      throw arrays.bad(
          "the node type of "
              + Messages.list(untyped)
              + " is not clear. Call each NAME__TYPE, or give meta.json a \"target\"");
    }
    job.notice(
        arrays.source()
            + ": "
            + Messages.list(untyped)
            + " are taken to be of node type "
            + Messages.quote(fitting.get(0))
            + ".");
    return fitting.get(0);
  }

  /** Where {@code val} is there too, {@code valid} keeps its name. */
  private String splitName(String array) {
    String name = array.substring(0, array.length() - SPLIT_SUFFIX.length());
    return arrays.has(SplitNames.ours(name) + SPLIT_SUFFIX) ? name : SplitNames.ours(name);
  }

  private String claim(Object owner, String name) {
    return columnNames
        .computeIfAbsent(owner, absent -> new ColumnNames(List.of(), arrays.source(), job::notice))
        .claim(name);
  }
}
