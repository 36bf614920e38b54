package io.graphflux.files;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Small tables and their stores, in one folder. */
record RawTables(Path folder) {
  /** Ages 20 and 40 train, so the mean is 30 and the deviation 10. Only val has the city rome. */
  static final String PEOPLE =
      "id,part,age,height,city/a,train,20,1,oslo|paris/b,train,40,3,paris/c,val,60,,rome|oslo";

  /** A file whose lines are parted by slashes. */
  Path file(String lines) {
    try {
      return Files.writeString(fresh(".csv"), lines.replace('/', '\n'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path fresh(String ending) {
    return folder.resolve(UUID.randomUUID() + ending);
  }

  /** Its x is the height, the standardized age, and the city. */
  GraphImport people(String lines) {
    return GraphImport.of(
            Table.nodes(file(lines))
                .splitColumn("part")
                .features("height")
                .standardize("age")
                .oneHot("city"),
            Table.edges(file("src,dst/a,b")))
        .missingFeatures(MissingFeatures.MEAN);
  }

  Path store(GraphImport files) {
    Path store = fresh("");
    files.notices(line -> {}).into(store);
    return store;
  }

  static <T> T read(Path store, Function<Graph, T> reader) {
    try (Graph graph = Store.open(store)) {
      return reader.apply(graph);
    }
  }

  static List<String> x(Path store) {
    return read(store, graph -> rows(graph.nodes(), "x"));
  }

  /** Each row as its numbers, with no fraction where that is zero. */
  static List<String> rows(Frame frame, String name) {
    Column column = frame.column(name);
    float[] all = column.toFloatArray();
    int width = column.type().width();
    return IntStream.range(0, (int) column.length())
        .mapToObj(row -> Arrays.toString(Arrays.copyOfRange(all, row * width, (row + 1) * width)))
        .map(row -> row.replaceAll("\\.0\\b|[\\[\\],]", ""))
        .toList();
  }
}
