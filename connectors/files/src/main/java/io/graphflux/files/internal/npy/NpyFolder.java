package io.graphflux.files.internal.npy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Scratch;
import io.graphflux.frame.Column;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A homogeneous graph as a folder of arrays: {@code edge_index.npy}, edge columns {@code
 * edge_*.npy}, splits {@code NAME_idx.npy}, and a node column for every other array.
 */
public final class NpyFolder implements Format {
  private static final String SUFFIX = ".npy";
  private static final String SPLIT_SUFFIX = "_idx";
  private static final int LARGEST_META = 1 << 20;

  @Override
  public String name() {
    return "a folder of .npy arrays";
  }

  @Override
  public boolean recognises(Path source) {
    return Files.exists(source.resolve("edge_index.npy"));
  }

  @Override
  public void read(Path source, ImportJob job) {
    new Reader(source, job.scratch(), job::notice)
        .read(job.builder())
        .addTo(job.builder(), Relation.DEFAULT);
  }

  private record Reader(Path folder, Scratch scratch, Consumer<String> notices) {
    EdgeTable read(GraphBuilder builder) {
      List<String> names = arrayNames();
      names.remove(Names.EDGE_INDEX);
      NpyArray edgeIndex = array(Names.EDGE_INDEX);
      Column sources = edgeIndex.edgeEnds(0);
      long nodeCount = nodeCount(names);
      if (nodeCount >= 0) {
        builder.nodes((int) nodeCount);
      }
      Map<String, Column> edgeColumns = new LinkedHashMap<>();
      ColumnNames columnNames = new ColumnNames(List.of(), folder, notices);
      for (String name : names) {
        if (isSplit(name)) {
          builder.split(
              name.substring(0, name.length() - SPLIT_SUFFIX.length()), array(name).nodeIds());
        } else if (isEdgeColumn(name)) {
          edgeColumns.put(columnNames.claim(name), column(name, sources.length(), "edges"));
        } else {
          builder.nodeColumn(columnNames.claim(name), column(name, nodeCount, "nodes"));
        }
      }
      return new EdgeTable(sources, edgeIndex.edgeEnds(1), edgeColumns);
    }

    /** The declared count, else the rows of {@code x} or another node array, else -1. */
    private long nodeCount(List<String> names) {
      return declaredNodes()
          .or(
              () ->
                  names.stream()
                      .filter(name -> !isSplit(name) && !isEdgeColumn(name))
                      .min(Comparator.comparing(name -> !name.equals(Names.FEATURES)))
                      .map(
                          name -> {
                            NpyArray array = array(name);
                            if (array.length() > NodeSet.MOST_NODES) {
                              throw array.bad(
                                  "it has more than "
                                      + Messages.count(NodeSet.MOST_NODES)
                                      + " rows");
                            }
                            return array.length();
                          }))
          .orElse(-1L);
    }

    private Optional<Long> declaredNodes() {
      Path meta = folder.resolve("meta.json");
      if (!Files.exists(meta)) {
        return Optional.empty();
      }
      try (InputStream in = Files.newInputStream(meta)) {
        return Json.parse(in.readNBytes(LARGEST_META))
            .get("num_nodes")
            .optional(count -> count.count(NodeSet.MOST_NODES));
      } catch (IOException e) {
        throw Messages.cannot("read", meta, e);
      } catch (IllegalArgumentException e) {
        throw new GraphFluxException(meta + ": " + e.getMessage() + ". Mend it, or remove it.", e);
      }
    }

    private Column column(String name, long rows, String kind) {
      NpyArray array = array(name);
      if (array.length() < 0 || array.length() != rows) {
        throw array.bad(
            "it does not have a row for each of the graph's "
                + (rows < 0 ? "" : rows + " ")
                + kind
                + ". Mend it, or move it out of the folder");
      }
      return array.column();
    }

    private static boolean isSplit(String name) {
      return name.endsWith(SPLIT_SUFFIX);
    }

    private static boolean isEdgeColumn(String name) {
      return name.startsWith("edge_");
    }

    private NpyArray array(String name) {
      return new NpyArray(folder.resolve(name + SUFFIX), scratch);
    }

    private List<String> arrayNames() {
      try (Stream<Path> files = Files.list(folder)) {
        return files
            .map(file -> file.getFileName().toString())
            .filter(name -> name.endsWith(SUFFIX) && !name.startsWith("."))
            .map(name -> name.substring(0, name.length() - SUFFIX.length()))
            .sorted()
            .collect(Collectors.toCollection(ArrayList::new));
      } catch (IOException e) {
        throw Messages.cannot("read", folder, e);
      }
    }
  }
}
