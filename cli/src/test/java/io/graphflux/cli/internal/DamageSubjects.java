package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Position;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.index.Index;
import io.graphflux.internal.Json;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.ModelFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One of each kind of thing that GraphFlux keeps in files, and a run that reads it. */
final class DamageSubjects {
  private static final Plan PLAN =
      Plan.nodes("train").fanout(-1).batchSize(16).columns("x", "y", "key", "e_id");
  private static final Flow FLOW = Flow.defaults().threads(1);
  private static final Path OLDER = Call.CHECKOUT.resolve("loader/src/test/resources/stores");
  private static final String TRAIN = "--epochs 1 --hidden 2 --fanout 2 --json --checkpoint";

  /** Gives what it read, as text. It calls {@code damage} once, before or after it opens files. */
  interface Run {
    List<String> read(Runnable damage);
  }

  /**
   * A file or folder with a run on it.
   *
   * @param weight its share of the cases, which is small if the run is slow
   * @param writes whether the run may change files
   */
  record Subject(String name, int weight, Path place, boolean writes, Run run) {}

  private final Path folder;
  private final List<Subject> subjects = new ArrayList<>();

  private DamageSubjects(Path folder) {
    this.folder = folder;
  }

  static List<Subject> writeTo(Path folder) throws IOException {
    DamageSubjects all = new DamageSubjects(folder);
    all.addStores();
    all.addLiveStores();
    all.addOlderStores();
    all.addRuns();
    return all.subjects;
  }

  private static Graph graph(int features) {
    return RandomGraphs.communities(24, 4, features, 2, 1).toBuilder()
        .nodeColumn("key", Learnable.keys("k", 24))
        .split("train", IntStream.range(0, 18).toArray())
        .split("val", 18, 19, 20)
        .split("test", 21, 22, 23)
        .build();
  }

  private void add(String name, int weight, Path place, Function<Path, List<String>> read) {
    Run run =
        damage -> {
          damage.run();
          return read.apply(place);
        };
    subjects.add(new Subject(name, weight, place, false, run));
  }

  private void addStores() {
    Path fixed = folder.resolve("fixed");
    Store.save(graph(2), fixed, AdjacencyFormat.values());
    add("fixed store", 30, fixed, store -> ofFixed(store, PLAN));

    Path wide = folder.resolve("wide");
    Store.save(graph(1500), wide);
    add("store of several blocks", 10, wide, store -> ofFixed(store, PLAN));
    subjects.add(new Subject("open store", 20, fixed, false, damage -> whileOpen(fixed, damage)));
    subjects.add(
        new Subject(
            "open store of several blocks", 5, wide, false, damage -> whileOpen(wide, damage)));

    Path list = folder.resolve("list");
    Store.save(
        GraphList.of(List.of(graph(2), graph(2), graph(2)))
            .withColumn("c", Column.of(new int[] {4, 5, 6})),
        list);
    add("list store", 20, list, store -> ofFixed(store, Plan.graphs("all").batchSize(2)));

    Path sharded = folder.resolve("sharded");
    ShardedStore.save(graph(2), sharded, 2);
    add("sharded store", 20, sharded, store -> ofShards(store, PLAN));

    Path index = folder.resolve("index");
    Store.save(Index.of(0, 0, 2, 5).markSorted().withDimSize(6).fillCache(), index);
    add("saved index", 2, index, DamageSubjects::ofIndex);
  }

  private void addLiveStores() {
    Path live = folder.resolve("live");
    Store.save(graph(2), live);
    try (LiveGraph graph = LiveGraph.open(live, Retention.defaults().commits(1))) {
      for (int commit = 1; commit <= 8; commit++) {
        graph.commit(
            List.of(
                Event.edge("new" + commit, "k" + commit), Event.node("k0").with("y", commit % 2)));
        if (commit == 5) {
          graph.commit(List.of(Event.remove("new2", "k2")));
          graph.compact();
        }
      }
    }
    add("live store", 30, live, store -> ofLive(LiveGraph.read(store, Preload.NO), PLAN));
    subjects.add(
        new Subject(
            "live store's writer",
            10,
            live,
            true,
            damage -> {
              damage.run();
              return ofLive(LiveGraph.open(live, Preload.NO), PLAN);
            }));
  }

  private void addOlderStores() throws IOException {
    Plan links = Plan.links(Relation.parse("user:rates:item")).fanout(-1).keepSupervision(true);
    add("store of format 1", 5, copy("v1/graph"), store -> ofFixed(store, links));
    add("list of format 1", 5, copy("v1/list"), store -> ofFixed(store, Plan.graphs("all")));
    add("store of format 2", 5, copy("v2/graph"), store -> ofFixed(store, links));
    add("index of format 2", 2, copy("v2/index"), DamageSubjects::ofIndex);
    add(
        "live store of format 3",
        5,
        copy("v3/live"),
        store ->
            ofLive(
                LiveGraph.read(store, Preload.NO),
                Plan.nodes("all").fanout(-1).columns("age", "time", "e_id")));
    add("sharded store of format 4", 5, copy("v4/graph"), store -> ofShards(store, links));
  }

  private Path copy(String fixture) throws IOException {
    Path from = OLDER.resolve(fixture);
    Path to = folder.resolve(fixture.replace('/', '-'));
    try (Stream<Path> all = Files.walk(from)) {
      for (Path each : all.toList()) {
        Files.copy(each, to.resolve(from.relativize(each)));
      }
    }
    return to;
  }

  private void addRuns() throws IOException {
    Path store = folder.resolve("learnt");
    Store.save(graph(2), store);
    Path model = folder.resolve("saved.model");
    Path checkpoint = folder.resolve("saved.run");
    Path scores = folder.resolve("scores.csv");
    Call.output("train", store, TRAIN, checkpoint, "--model", model);
    Function<Path, List<String>> predict =
        file -> {
          outputOf(Call.of("predict", store, "--model", file, "--out", scores));
          return List.of(textOf(scores));
        };
    Function<Path, List<String>> resume =
        file -> {
          Json report = Json.parse(outputOf(Call.of("train", store, TRAIN, file)).getBytes(UTF_8));
          return List.of(Double.toString(report.get("test_accuracy").float64()));
        };
    add("model", 15, model, file -> opening(file, predict));
    add("checkpoint", 15, checkpoint, file -> opening(file, predict));
    add("resumed checkpoint", 1, checkpoint, resume);

    Graph graph = graph(2);
    Path position = folder.resolve("position.json");
    try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
      Files.writeString(position, loader.position(1, 1).toJson());
    }
    add(
        "position",
        10,
        position,
        file -> {
          Position saved = Position.fromJson(textOf(file));
          List<String> digests = new ArrayList<>();
          try (Loader loader = Loader.of(graph, PLAN, FLOW)) {
            loader.forEach(saved, 3, batch -> digests.add(batch.digest()));
          }
          return digests;
        });
  }

  /** The command's own first step, which spares nearly all cases the time of the command. */
  private static List<String> opening(Path model, Function<Path, List<String>> command) {
    ModelFile.open(model).close();
    return command.apply(model);
  }

  private static String outputOf(Call call) {
    if (call.status() != 0) {
      throw new GraphFluxException(call.err().strip());
    }
    return call.out();
  }

  private static String textOf(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> ofFixed(Path store, Plan plan) {
    try (Graph graph = Store.open(store, Preload.NO)) {
      List<String> read = batches(SampleSource.of(graph), plan);
      if (graph.members() == null) {
        graph
            .info()
            .nodeTypes()
            .keySet()
            .forEach(type -> read.add(graph.nodeId(type, "k7").toString()));
      }
      return read;
    }
  }

  /** Every block has passed its check when the damage comes. */
  private static List<String> whileOpen(Path store, Runnable damage) {
    try (Graph graph = Store.open(store, Preload.NO)) {
      graph.verify();
      damage.run();
      return batches(SampleSource.of(graph), PLAN);
    }
  }

  private static List<String> ofShards(Path store, Plan plan) {
    try (ShardedStore shards = ShardedStore.open(store, Set.of(), Preload.NO)) {
      return batches(SampleSource.of(shards), plan);
    }
  }

  private static List<String> ofLive(LiveGraph opened, Plan plan) {
    try (LiveGraph graph = opened) {
      return batches(SampleSource.of(graph), plan);
    }
  }

  private static List<String> ofIndex(Path store) {
    Index index = Store.openIndex(store);
    return List.of(index + " " + index.toList() + Index.of(index.indptr()).toList());
  }

  private static List<String> batches(SampleSource source, Plan plan) {
    try (Loader loader = Loader.of(source, plan, FLOW)) {
      List<String> read = new ArrayList<>(List.of(loader.graph().version()));
      loader.forEach(0, batch -> read.add(batch.digest()));
      return read;
    }
  }
}
