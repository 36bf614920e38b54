package io.graphflux.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.LiveGraph;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** Tests that feed files to one store. */
abstract class FeedsFiles {
  @TempDir Path folder;

  final List<String> rejects = new ArrayList<>();

  Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  static EventFile stream(String text) {
    return EventFile.of(Path.of("pipe")).from(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  Path store() {
    return folder.resolve("store");
  }

  /** Feeds a file, and gives all edges as "src>dst" with their values. */
  List<String> feed(EventFile file) {
    if (!Files.exists(store())) {
      file.createStore(store());
    }
    try (LiveGraph live = LiveGraph.open(store())) {
      Feeder.of(live)
          .onReject(reject -> rejects.add(reject.offset() + " " + reject.text()))
          .record(file.events(live))
          .block();
      try (Graph graph = live.toGraph(live.latest())) {
        return IntStream.range(0, (int) graph.info().edgeCount())
            .mapToObj(id -> describe(graph, id))
            .toList();
      }
    }
  }

  List<String> feed(String name, String text) throws IOException {
    return feed(EventFile.of(write(name, text)));
  }

  private static String describe(Graph graph, int id) {
    Column keys = graph.nodes().column("key");
    StringBuilder edge =
        new StringBuilder(keys.getText(graph.sources(Relation.DEFAULT).getLong(id)))
            .append('>')
            .append(keys.getText(graph.destinations(Relation.DEFAULT).getLong(id)));
    for (Column column : graph.edges().columns().values()) {
      for (int i = 0; i < column.type().width(); i++) {
        edge.append(' ')
            .append(
                column.type().element() == ElementType.TEXT
                    ? column.getText(id)
                    : column.getDouble(id, i));
      }
    }
    return edge.toString();
  }
}
