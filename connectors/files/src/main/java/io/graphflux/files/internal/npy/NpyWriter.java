package io.graphflux.files.internal.npy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.internal.BinaryOutput;
import io.graphflux.files.internal.FileNames;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a folder in the {@link DescribedLayout}. Files are named as in the {@link NamedLayout}, as
 * far as any file system allows.
 */
public final class NpyWriter {
  private static final int LONGEST_NAME = 160;

  private final Graph union;
  private final @Nullable Members list;
  private final Path folder;
  private final Consumer<String> notices;
  private final boolean homogeneous;
  private final FileNames fileNames = new FileNames(LONGEST_NAME);

  private NpyWriter(Graph union, Path folder, Consumer<String> notices) {
    this.union = union;
    this.folder = folder;
    this.notices = notices;
    list = union.members();
    homogeneous =
        union.nodeSets().size() == 1 && union.edgeSets().keySet().equals(Set.of(Relation.DEFAULT));
  }

  /** Fills an existing, empty folder. The caller pins the list's lifetime. */
  public static void write(GraphList graphs, Path folder, Consumer<String> notices) {
    ObjectNode meta = new NpyWriter(graphs.union(), folder, notices).writeArrays();
    BinaryOutput.write(
        folder.resolve(NpyFolder.META),
        out -> out.put((meta.toPrettyString() + "\n").getBytes(UTF_8)));
  }

  private ObjectNode writeArrays() {
    ObjectNode meta = Json.newObject().put(DescribedLayout.MARK, DescribedLayout.VERSION);
    ObjectNode nodes = meta.putObject("nodes");
    ObjectNode relations = meta.putObject("relations");
    union
        .edgeSets()
        .forEach((relation, set) -> edges(relations.putObject(relation.toString()), relation, set));
    union.nodeSets().forEach((type, set) -> nodes(nodes.putObject(type), type, set));
    if (list != null) {
      ObjectNode graphs = meta.putObject("graphs").put("count", list.count());
      columns(graphs.putObject("columns"), list.columns().columns(), name -> name);
      columns(graphs.putObject("labels"), list.labels(), name -> "label_" + name);
      splits(graphs, list.splits(), "");
    }
    return meta;
  }

  private void nodes(ObjectNode json, String type, NodeSet set) {
    String suffix = homogeneous ? "" : NamedLayout.JOIN + type;
    json.put("count", set.count());
    place(json, type, ListArrays.NODE_PTR, suffix);
    columns(json.putObject("columns"), set.columns().columns(), name -> name + suffix);
    splits(json, set.splits(), suffix);
  }

  private void edges(ObjectNode json, Relation relation, EdgeSet set) {
    String suffix = homogeneous ? "" : NamedLayout.suffix(relation);
    EdgeList edges = set.adjacency().coo();
    json.put(
        Names.EDGE_INDEX,
        array(
            Names.EDGE_INDEX + suffix,
            "i8",
            List.of(2L, edges.count()),
            out -> {
              localEnds(out, edges.sources(), relation, relation.source());
              localEnds(out, edges.destinations(), relation, relation.destination());
            }));
    place(json, relation.toString(), ListArrays.EDGE_PTR, suffix);
    columns(
        json.putObject("columns"),
        set.columns().columns(),
        name ->
            homogeneous && !name.startsWith(NamedLayout.EDGE_PREFIX)
                ? NamedLayout.EDGE_PREFIX + name
                : name + suffix);
    if (!set.splits().isEmpty()) {
      splits(json, set.splits(), NamedLayout.suffix(relation));
    }
  }

  private void localEnds(BinaryOutput out, Rows ends, Relation relation, String type) {
    long edge = 0;
    for (int graph = 0; edge < ends.count(); graph++) {
      long first = list == null ? 0 : list.start(type, graph);
      for (long last = list == null ? ends.count() : list.start(relation, graph + 1);
          edge < last;
          edge++) {
        out.putLong(ends.integer(edge) - first);
      }
    }
  }

  /** Says where each graph of a list has its rows of a type. */
  private void place(ObjectNode json, String type, String ptrName, String suffix) {
    if (list != null) {
      json.put("ptr", column(ptrName + suffix, Messages.named(list.ptr(), type, "ptr of")));
      Column present = list.present().get(type);
      if (present != null) {
        json.put("present", column("present" + suffix, present));
      }
    }
  }

  private void splits(ObjectNode json, Map<String, Column> splits, String suffix) {
    ObjectNode files = json.putObject("splits");
    splits.forEach(
        (name, ids) ->
            files.put(
                name,
                column(name + NamedLayout.SPLIT_SUFFIX + suffix, Column.of(ids.toLongArray()))));
  }

  private void columns(
      ObjectNode json, Map<String, Column> columns, UnaryOperator<String> fileName) {
    columns.forEach(
        (name, column) ->
            json.set(
                name,
                ColumnTypeJson.write(column.type())
                    .put("array", column(fileName.apply(name), column))));
  }

  private String column(String name, Column column) {
    ElementType element = DescribedLayout.storedAs(column.type().element());
    if (element == ElementType.TEXT) {
      return texts(name, column);
    }
    String kind =
        switch (element) {
          case BOOL -> "b";
          case UINT8 -> "u";
          default -> element.isInteger() ? "i" : "f";
        };
    List<Long> shape =
        Stream.concat(
                Stream.of(column.length()), column.type().shape().stream().map(Integer::longValue))
            .toList();
    String array = array(name, kind + element.bytes(), shape, out -> out.put(column.rows()));
    if (element != column.type().element()) {
      notices.accept(
          "NumPy has no bfloat16, so " + array + NamedArrays.SUFFIX + " holds its bits as int16.");
    }
    return array;
  }

  private String texts(String name, Column column) {
    Supplier<Stream<String>> texts =
        () -> LongStream.range(0, column.length()).mapToObj(column::getText);
    int width =
        texts.get().mapToInt(text -> text.codePointCount(0, text.length())).reduce(1, Math::max);
    if (texts.get().anyMatch(text -> text.endsWith("\0"))) {
      notices.accept(
          "NumPy's text cannot end in U+0000, so "
              + Messages.quote(name)
              + " loses those characters.");
    }
    return array(
        name,
        "U" + width,
        List.of(column.length()),
        out ->
            texts
                .get()
                .forEach(
                    text ->
                        Arrays.stream(Arrays.copyOf(text.codePoints().toArray(), width))
                            .forEach(out::putInt)));
  }

  /** Gives the name that the array got. */
  private String array(
      String wanted, String code, List<Long> shape, Consumer<BinaryOutput> elements) {
    String name = fileNames.claim(wanted);
    BinaryOutput.write(
        folder.resolve(name + NamedArrays.SUFFIX),
        out -> elements.accept(out.put(NpyHeader.format(code, shape))));
    return name;
  }
}
