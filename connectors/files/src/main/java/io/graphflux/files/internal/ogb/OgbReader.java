package io.graphflux.files.internal.ogb;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.numbered.Counts;
import io.graphflux.files.internal.numbered.NumberLines;
import io.graphflux.files.internal.numbered.NumberMatrix;
import io.graphflux.files.internal.numbered.NumberMatrix.Kind;
import io.graphflux.files.internal.numbered.NumberedEdges;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Reads one graph or many, typed or not. A typed dataset has a folder for each type's tables. */
final class OgbReader {
  private static final long MOST_EDGES = 1L << 40;

  private final OgbFiles files;
  private final ImportJob job;
  private final boolean typed;
  private final Path countsFile;

  /** By node type, where each graph's nodes start, and then their count. */
  private final Map<String, long[]> starts = new LinkedHashMap<>();

  private int graphs;
  private long linesRead;

  OgbReader(OgbFiles files, ImportJob job) {
    this.files = files;
    this.job = job;
    typed = files.find(files.raw(), "num-node-dict").isPresent();
    countsFile = files.need(files.raw(), typed ? "num-node-dict" : "num-node-list");
  }

  void read() {
    readNodeCounts();
    Optional<Path> graphLabels = files.find(files.raw(), "graph-label");
    boolean isList = graphs > 1 || graphLabels.isPresent();
    starts.keySet().forEach(type -> readNodes(type, !isList));
    if (typed) {
      readRelations();
    } else {
      readEdges(Relation.DEFAULT, files.raw());
    }
    starts.keySet().forEach(type -> Counts.checkNodes(countsFile, count(type), linesRead));
    if (isList) {
      Map<String, Column> ptr = new LinkedHashMap<>();
      starts.forEach((type, ofType) -> ptr.put(type, Column.of(ofType)));
      Map<String, Column> splits = new LinkedHashMap<>();
      readSplits(
          scheme -> scheme, graphs, "a graph", (name, ids) -> splits.put(name, Column.of(ids)));
      Map<String, Column> columns =
          graphLabels.map(file -> Map.of(Names.LABEL, readGraphLabels(file))).orElse(Map.of());
      job.list(new Members(Frame.of(graphs, columns), Map.of(), splits, ptr, Map.of()));
    }
    files.noticeUnread(job);
  }

  private void readNodeCounts() {
    try (NumberLines lines = new NumberLines(countsFile, job)) {
      List<String> types =
          typed && lines.advance()
              ? IntStream.range(0, lines.width())
                  .mapToObj(column -> lines.cell(column).toString())
                  .toList()
              : List.of(Graph.DEFAULT_TYPE);
      for (int column = 0; column < types.size(); column++) {
        if (!types.get(column).matches("[^:\\p{Cc}]{1,200}")
            || types.indexOf(types.get(column)) < column) {
          throw lines.error(column, "a node type needs a name of its own, with no colon. Fix it");
        }
      }
      long[] totals = new long[types.size()];
      List<LongStream.Builder> sums =
          types.stream().map(type -> LongStream.builder().add(0)).toList();
      for (; lines.advance(types.size()); graphs++) {
        for (int i = 0; i < totals.length; i++) {
          totals[i] += lines.integer(i, 0, NodeSet.MOST_NODES - totals[i], "a count of nodes");
          sums.get(i).add(totals[i]);
        }
      }
      if (graphs == 0) {
        throw new GraphFluxException(countsFile + " lists no graph. Check that the file is whole.");
      }
      IntStream.range(0, totals.length)
          .forEach(i -> starts.put(types.get(i), sums.get(i).build().toArray()));
    }
  }

  private int count(String type) {
    return (int) requireNonNull(starts.get(type))[graphs];
  }

  private void readNodes(String type, boolean withSplits) {
    int count = count(type);
    String what = "nodes in " + countsFile;
    UnaryOperator<Path> ofType =
        folder -> typed ? Folders.inside(folder, type, countsFile) : folder;
    GraphBuilder builder = job.builder().nodes(type, count);
    readFeatures(
        typed ? ofType.apply(files.raw().resolve("node-feat")) : files.raw(),
        "node",
        count,
        what,
        (name, column) -> builder.nodeColumn(type, name, column));
    files
        .find(typed ? ofType.apply(files.raw().resolve("node-label")) : files.raw(), "node-label")
        .ifPresent(
            file ->
                builder.nodeColumn(
                    type,
                    Names.LABEL,
                    new NumberMatrix(file, Kind.LABELS, count, what, job).labels(true)));
    if (withSplits) {
      readSplits(ofType, count, "a node", (name, ids) -> builder.split(type, name, ids));
    }
  }

  /** Reads {@code node-feat} and each {@code node_NAME}, or the same of edges. */
  private void readFeatures(
      Path folder, String owner, long count, String what, BiConsumer<String, Column> to) {
    String main = owner.equals("node") ? Names.FEATURES : "edge_attr";
    ColumnNames names = new ColumnNames(List.of(main), folder, job::notice);
    for (String name : files.names(folder, owner + "(-feat|_\\w+)")) {
      NumberMatrix matrix =
          new NumberMatrix(files.need(folder, name), Kind.FEATURES, count, what, job);
      boolean isMain = name.endsWith("-feat");
      to.accept(isMain ? main : names.claim(name), isMain ? matrix.vectors() : matrix.values());
      linesRead += count;
    }
  }

  private void readRelations() {
    Set<Relation> seen = new HashSet<>();
    try (NumberLines lines = new NumberLines(files.need(files.raw(), "triplet-type-list"), job)) {
      while (lines.advance(3)) {
        String name = lines.cell(1).toString();
        if (!name.matches("\\P{Cc}{1,200}")) {
          throw lines.error(1, "a relation needs a name. Fix it");
        }
        Relation relation = new Relation(typeAt(lines, 0), name, typeAt(lines, 2));
        if (!seen.add(relation)) {
          throw lines.error(relation + " is listed twice. Remove one line");
        }
        String folder = String.join("___", relation.source(), name, relation.destination());
        readEdges(relation, Folders.inside(files.raw().resolve("relations"), folder, lines.path()));
      }
    }
  }

  private String typeAt(NumberLines lines, int column) {
    String type = lines.cell(column).toString();
    if (!starts.containsKey(type)) {
      throw lines.error(
          column,
          "node type " + Messages.quote(type) + " is not in " + countsFile + ". Add it there");
    }
    return type;
  }

  /** Edges lie graph after graph, and each graph numbers its nodes from 0. */
  private void readEdges(Relation relation, Path folder) {
    long[] from = requireNonNull(starts.get(relation.source()));
    long[] to = requireNonNull(starts.get(relation.destination()));
    Path sizes = files.need(folder, "num-edge-list");
    long[] counts = readNumbers(sizes, MOST_EDGES / graphs, "a count of edges").toArray();
    Counts.checkLines(sizes, counts.length, graphs, "graphs in " + countsFile);
    long total = Arrays.stream(counts).sum();
    NumberedEdges edges = new NumberedEdges(job.scratch());
    try (NumberLines lines = new NumberLines(files.need(folder, "edge"), job)) {
      for (int graph = 0; graph < graphs; graph++) {
        for (long edge = 0; edge < counts[graph] && lines.advance(2); edge++) {
          edges.add(
              from[graph] + lines.integer(0, 0, from[graph + 1] - from[graph] - 1, "a node"),
              to[graph] + lines.integer(1, 0, to[graph + 1] - to[graph] - 1, "a node"));
        }
      }
      long found = edges.count();
      while (lines.advance()) {
        found++;
      }
      Counts.checkLines(lines.path(), found, total, "edges in " + sizes);
    }
    linesRead += total;
    edges.finish().addTo(job.builder(), relation);
    readFeatures(
        folder,
        "edge",
        total,
        "edges in " + sizes,
        (name, column) -> job.builder().edgeColumn(relation, name, column));
  }

  /** With several ways to split, each split's name starts with that of its way. */
  private void readSplits(
      UnaryOperator<Path> folderOf, int count, String what, BiConsumer<String, int[]> to) {
    List<Path> schemes =
        Folders.list(files.root().resolve("split")).stream().filter(Files::isDirectory).toList();
    for (Path scheme : schemes) {
      String prefix = schemes.size() == 1 ? "" : Folders.nameOf(scheme) + "_";
      for (String name : List.of(Names.TRAIN, "valid", Names.TEST)) {
        files
            .find(folderOf.apply(scheme), name)
            .map(file -> readNumbers(file, count - 1L, what).mapToInt(id -> (int) id).toArray())
            .ifPresent(ids -> to.accept(prefix + (name.equals("valid") ? Names.VAL : name), ids));
      }
    }
  }

  private LongStream readNumbers(Path file, long most, String what) {
    LongStream.Builder numbers = LongStream.builder();
    try (NumberLines lines = new NumberLines(file, job)) {
      while (lines.advance(1)) {
        numbers.add(lines.integer(0, 0, most, what));
      }
    }
    return numbers.build();
  }

  private Column readGraphLabels(Path file) {
    String what = "graphs in " + countsFile;
    if (!OgbNames.hasTextLabels(files.root())) {
      return new NumberMatrix(file, Kind.LABELS, graphs, what, job).labels(true);
    }
    List<String> labels = new ArrayList<>();
    try (TextLines lines = TextLines.of(file, job.options().encoding)) {
      while (lines.next()) {
        labels.add(lines.text().strip());
      }
    }
    Counts.checkLines(file, labels.size(), graphs, what);
    return Column.of(labels);
  }
}
