package io.graphflux.examples;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.Transform;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Aggregation;
import io.graphflux.nn.NodeEmbedding;
import io.graphflux.nn.SageLayer;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.split.EdgeSplit;
import io.graphflux.split.SplitBy;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Recommends MovieLens's movies. It learns from the earlier ratings, ranks for each user every
 * movie that they have not rated, and is judged by the later ratings, beside a ranking by
 * popularity.
 */
public final class Recommender {
  private static final Relation RATES = Relation.parse("user:rates:movie");
  private static final Relation RATED_BY = Relation.parse("movie:rev_rates:user");
  private static final int WIDTH = 64;
  private static final int TOP = 20;

  private final Graph graph;
  private final NDManager manager;
  private final int movieCount;
  private final NodeEmbedding movies;
  private final SageLayer taste;

  private Recommender(Graph graph, NDManager manager) {
    this.graph = graph;
    this.manager = manager;
    movieCount = (int) graph.nodes("movie").length();
    movies = new NodeEmbedding(manager, movieCount, WIDTH);
    taste = new SageLayer(manager, WIDTH, 1, WIDTH, Aggregation.MEAN);
  }

  public static void main(String[] arguments) {
    EdgeSplit byTime = EdgeSplit.of(SplitBy.time("timestamp", 0.8, 0)).relation(RATES);
    try (Graph graph = byTime.applyTo(Store.open(Path.of(arguments[0])));
        NDManager manager = Devices.newManager("auto")) {
      Recommender model = new Recommender(graph, manager);
      model.train();
      float[][] scores = model.scoreAll();
      Map<Integer, Set<Integer>> seen = model.ratings("train");
      Map<Integer, Set<Integer>> later = model.ratings("test");
      float[] popularity = new float[model.movieCount];
      seen.values().forEach(rated -> rated.forEach(movie -> popularity[movie]++));
      for (float[] own : scores) {
        IntStream.range(0, own.length)
            .forEach(movie -> own[movie] += (float) Math.log(popularity[movie]));
      }
      report("model", user -> scores[user], seen, later);
      report("popularity", user -> popularity, seen, later);
    }
  }

  /** A user is the movies that they rated, so one who is new needs no vector of their own. */
  private NDArray users(DeviceBatch batch) {
    NDArray ones = batch.manager().ones(new Shape(batch.numNodes("user"), 1));
    return taste.forward(
        movies.forward(batch.nodes("movie", "n_id")), ones, batch.adjacency(RATED_BY));
  }

  /** A seed sees its user's latest ratings before its own time, and so at first none. */
  private static Plan recent(Plan seeds) {
    return seeds.time("timestamp").mostRecent(true).fanout(0).fanout(RATED_BY, 20).columns();
  }

  private void train() {
    // With negatives by degree, it learns what a user likes more than others do.
    Plan plan =
        recent(Plan.links(RATES, "train"))
            .negatives(8)
            .negativesByDegree(true)
            .negativeMode(NegativeMode.TRIPLET);
    Adam adam = new Adam(0.01, 1e-5, movies, taste);
    try (Loader loader = Loader.of(graph, plan)) {
      for (int epoch = 0; epoch < 3; epoch++) {
        DeviceLoader.of(loader, manager, Transform.widenIds())
            .forEach(
                epoch,
                batch ->
                    adam.step(
                        () -> {
                          NDArray items = movies.forward(batch.nodes("movie", "n_id"));
                          NDArray user = users(batch).get(batch.links("src_index")).expandDims(1);
                          NDArray positive = items.get(batch.links("dst_pos_index")).expandDims(1);
                          NDArray margins =
                              items
                                  .get(batch.links("dst_neg_index"))
                                  .sub(positive)
                                  .mul(user)
                                  .sum(new int[] {2});
                          return Activation.softPlus(margins).mean();
                        }));
      }
    }
  }

  /** Each user's score for each movie. The plan must say that it sees only the earlier ratings. */
  private float[][] scoreAll() {
    List<float[]> rows = new ArrayList<>();
    try (Loader loader =
        Loader.of(
            graph,
            recent(Plan.nodes("all"))
                .nodeType("user")
                .visible("train")
                .asOf(Long.MAX_VALUE)
                .noShuffle())) {
      DeviceLoader.of(loader, manager)
          .forEach(
              0,
              batch -> {
                NDArray all =
                    movies.forward(
                        batch.manager().create(IntStream.range(0, movieCount).toArray()));
                NDArray scores = users(batch).matMul(all.transpose());
                IntStream.range(0, batch.batch().batchSize("user"))
                    .forEach(user -> rows.add(scores.get(user).toFloatArray()));
              });
    }
    return rows.toArray(float[][]::new);
  }

  private Map<Integer, Set<Integer>> ratings(String split) {
    int[] users = graph.sources(RATES).toIntArray();
    int[] rated = graph.destinations(RATES).toIntArray();
    return Arrays.stream(graph.split(RATES, split).toIntArray())
        .boxed()
        .collect(
            Collectors.groupingBy(
                edge -> users[edge], Collectors.mapping(edge -> rated[edge], Collectors.toSet())));
  }

  private static void report(
      String name,
      IntFunction<float[]> scoresOf,
      Map<Integer, Set<Integer>> seen,
      Map<Integer, Set<Integer>> later) {
    double recall = 0;
    double ndcg = 0;
    for (Map.Entry<Integer, Set<Integer>> user : later.entrySet()) {
      float[] scores = scoresOf.apply(user.getKey());
      Set<Integer> old = seen.getOrDefault(user.getKey(), Set.of());
      List<Integer> top =
          IntStream.range(0, scores.length)
              .filter(movie -> !old.contains(movie))
              .boxed()
              .sorted(Comparator.comparing(movie -> -scores[movie]))
              .limit(TOP)
              .toList();
      Set<Integer> wanted = user.getValue();
      int[] hits =
          IntStream.range(0, top.size()).filter(rank -> wanted.contains(top.get(rank))).toArray();
      recall += (double) hits.length / wanted.size();
      ndcg += gain(Arrays.stream(hits)) / gain(IntStream.range(0, Math.min(TOP, wanted.size())));
    }
    System.out.printf(
        Locale.ROOT,
        "%-10s recall@20 %.4f  NDCG@20 %.4f  (%d users)%n",
        name,
        recall / later.size(),
        ndcg / later.size(),
        later.size());
  }

  private static double gain(IntStream ranks) {
    return ranks.mapToDouble(rank -> 1 / Math.log(rank + 2.0)).sum();
  }
}
