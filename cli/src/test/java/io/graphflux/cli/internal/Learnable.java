package io.graphflux.cli.internal;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.split.NodeSplit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Tiny graphs that a reference model learns in a few steps. */
final class Learnable {
  static final List<String> COLOURS = List.of("blue", "green", "red");
  static final Relation RATES = Relation.parse("user:rates:movie");

  private Learnable() {}

  static Column keys(String start, int count) {
    return Column.of(IntStream.range(0, count).mapToObj(id -> start + id).toList());
  }

  static Column classes(int count, List<String> names) {
    return Column.of(LongStream.range(0, count).map(id -> id % names.size()).toArray())
        .withClasses(names);
  }

  /** Node {@code pI} has the colour I mod 3 and the time 1000 + I, and every edge the time 5. */
  static Graph papers() {
    Graph graph = RandomGraphs.communities(300, 8, 32, 3, 1);
    return NodeSplit.byRatio(0.5, 0.2)
        .applyTo(
            graph.toBuilder()
                .nodeColumn("key", keys("p", 300))
                .nodeColumn("y", classes(300, COLOURS))
                .nodeColumn("born", Column.of(LongStream.range(1000, 1300).toArray()))
                .edgeColumn("time", Column.of(LongStream.generate(() -> 5).limit(2400).toArray()))
                .build());
  }

  /** User {@code uI} has no x, and rates only movies {@code mJ} of the genre I mod 3 = J mod 3. */
  static Graph movies() {
    Random random = new Random(1);
    int[] users = IntStream.range(0, 540).map(edge -> edge % 90).toArray();
    int[] movies = Arrays.stream(users).map(user -> 3 * random.nextInt(20) + user % 3).toArray();
    Column times = Column.of(LongStream.range(0, 540).toArray());
    Relation back = Relation.parse("movie:rev_rates:user");
    Graph graph =
        Graph.builder()
            .nodeColumn("user", "key", keys("u", 90))
            .nodeColumn("user", "y", classes(90, List.of("1", "2", "5")))
            .nodeColumn("movie", "key", keys("m", 60))
            .nodeColumn(
                "movie",
                "x",
                Column.of(
                    IntStream.range(0, 180).mapToDouble(i -> i / 3 % 3 == i % 3 ? 1 : 0).toArray(),
                    3))
            .edges(RATES, users, movies)
            .edgeColumn(RATES, "time", times)
            .edges(back, movies, users)
            .edgeColumn(back, "time", times)
            .build();
    return NodeSplit.byRatio(0.5, 0.2).nodeType("user").applyTo(graph);
  }

  /** Graphs of four atoms with no x: a path for class 0, and for class 1 with all bonds. */
  static GraphList shapes(boolean typed) {
    String atom = typed ? "atom" : "node";
    List<Graph> graphs = new ArrayList<>();
    for (int graph = 0; graph < 40; graph++) {
      boolean full = graph % 2 == 1;
      int[] pairs = IntStream.range(0, 16).filter(pair -> full || pair % 5 == 1).toArray();
      GraphBuilder shape =
          Graph.builder()
              .edges(
                  new Relation(atom, "edge", atom),
                  Arrays.stream(pairs).map(pair -> pair / 4).toArray(),
                  Arrays.stream(pairs).map(pair -> pair % 4).toArray());
      if (typed && graph % 3 == 0) {
        shape
            .nodeColumn("tag", "x", Column.of(new float[] {1, 0}, 2))
            .edges(Relation.parse("tag:on:atom"), new int[] {0}, new int[] {2});
      }
      graphs.add(shape.build());
    }
    return GraphList.of(graphs);
  }
}
