package io.graphflux.files.internal.tu;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.numbered.NumberLines;
import io.graphflux.files.internal.numbered.NumberMatrix;
import io.graphflux.files.internal.numbered.NumberMatrix.Kind;
import io.graphflux.files.internal.numbered.NumberedEdges;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** A folder with {@code NAME_A.txt}, {@code NAME_graph_indicator.txt} and optional others. */
public final class TuFormat implements Format {
  private static final String EDGES = "_A.txt";

  @Override
  public String name() {
    return "a TU dataset";
  }

  @Override
  public boolean recognises(Path source) {
    return Folders.has(source, TuFormat::isEdges)
        || Folders.has(source.resolve("raw"), TuFormat::isEdges);
  }

  private static boolean isEdges(Path file) {
    return Folders.nameOf(file).endsWith(EDGES);
  }

  @Override
  public void read(Path source, ImportJob job) {
    Path folder = Folders.has(source, TuFormat::isEdges) ? source : source.resolve("raw");
    List<String> names =
        Folders.list(folder).stream().filter(TuFormat::isEdges).map(Folders::nameOf).toList();
    if (names.size() != 1) {
      throw new GraphFluxException(
          folder
              + " holds several datasets: "
              + Messages.list(names)
              + ". Give each a folder of its own.");
    }
    new Dataset(folder, names.get(0).substring(0, names.get(0).length() - EDGES.length()), job)
        .read();
  }

  private record Dataset(Path folder, String prefix, ImportJob job) {
    void read() {
      long[] starts = readGraphStarts();
      int graphs = starts.length - 1;
      int nodes = (int) starts[graphs];
      job.builder().nodes(nodes);
      EdgeTable edges = readEdges(starts);
      edges.addTo(job.builder(), Relation.DEFAULT);
      features("node", nodes, "nodes in " + file("graph_indicator"))
          .ifPresent(column -> job.builder().nodeColumn(Names.FEATURES, column));
      features("edge", edges.count(), "edges in " + file("A"))
          .ifPresent(column -> job.builder().edgeColumn("edge_attr", column));

      Map<String, Column> columns = new LinkedHashMap<>();
      String what = "graphs in " + file("graph_indicator");
      matrix("graph_labels", Kind.LABELS, graphs, what)
          .ifPresent(labels -> columns.put(Names.LABEL, labels.labels(false)));
      matrix("graph_attributes", Kind.LABELS, graphs, what)
          .ifPresent(
              target ->
                  columns.put(columns.isEmpty() ? Names.LABEL : "graph_attr", target.target()));
      job.list(
          new Members(
              Frame.of(graphs, columns),
              Map.of(),
              Map.of(),
              Map.of(Graph.DEFAULT_TYPE, Column.of(starts)),
              Map.of()));
      noticeOtherFiles();
    }

    /** Where each graph's nodes start, and then their count. */
    private long[] readGraphStarts() {
      LongStream.Builder starts = LongStream.builder();
      long nodes = 0;
      try (NumberLines lines = new NumberLines(file("graph_indicator"), job)) {
        for (long graph = 0; lines.advance(1); nodes++) {
          long given = lines.integer(0, 1, NodeSet.MOST_NODES, "a graph");
          if (given == graph + 1) {
            starts.add(nodes);
            graph++;
          } else if (given != graph) {
            throw lines.error(
                0,
                "graph "
                    + given
                    + " follows graph "
                    + graph
                    + ". List the nodes graph after graph, from 1 and with no graph left out");
          }
        }
      }
      if (nodes == 0 || nodes > NodeSet.MOST_NODES) {
        throw new GraphFluxException(
            file("graph_indicator")
                + " has "
                + Messages.count(nodes)
                + " nodes, and needs 1 to "
                + Messages.count(NodeSet.MOST_NODES)
                + ". Check that it is the right file.");
      }
      return starts.add(nodes).build().toArray();
    }

    private EdgeTable readEdges(long[] starts) {
      NumberedEdges edges = new NumberedEdges(job.scratch());
      try (NumberLines lines = new NumberLines(file("A"), job)) {
        while (lines.advance(2)) {
          long source = lines.integer(0, 1, starts[starts.length - 1], "a node") - 1;
          int found = Arrays.binarySearch(starts, source);
          int graph = found >= 0 ? found : -found - 2;
          edges.add(
              source,
              lines.integer(1, starts[graph] + 1, starts[graph + 1], "a node of the same graph,")
                  - 1);
        }
      }
      return edges.finish();
    }

    private Optional<Column> features(String owner, long count, String what) {
      return TuFeatures.join(
          matrix(owner + "_attributes", Kind.FEATURES, count, what).orElse(null),
          matrix(owner + "_labels", Kind.CATEGORIES, count, what).orElse(null),
          count,
          job.scratch());
    }

    private Optional<NumberMatrix> matrix(String part, Kind kind, long count, String what) {
      return Optional.of(file(part))
          .filter(Files::exists)
          .map(file -> new NumberMatrix(file, kind, count, what, job));
    }

    private void noticeOtherFiles() {
      String known =
          Pattern.quote(prefix)
              + "_(A|graph_indicator|(node|edge|graph)_(labels|attributes))\\.txt";
      Folders.list(folder).stream()
          .filter(
              file ->
                  Folders.nameOf(file).startsWith(prefix + "_")
                      && !Folders.nameOf(file).matches(known))
          .forEach(file -> job.notice(file + " is not read."));
    }

    private Path file(String part) {
      return folder.resolve(prefix + "_" + part + ".txt");
    }
  }
}
