package io.graphflux.examples;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.Devices;
import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.nn.Adam;
import io.graphflux.nn.Dense;
import io.graphflux.nn.NodeEmbedding;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Predicts who gets each of CollegeMsg's messages, on a graph that starts empty and grows with
 * them. Each batch is scored before it is learnt from. A twin of the model sees the same batches,
 * but stops learning after the first tenth.
 */
public final class OnlineLinkPrediction {
  private static final Relation SENT = Relation.parse("user:sent:user");
  private static final Relation GOT = Relation.parse("user:rev_sent:user");
  private static final int BATCH = 200;

  /** Ages are told apart by powers of 4 seconds, up to half a year. */
  private static final int AGES = 13;

  /** For two ends: messages in or out, with the other end or not, by age. */
  private static final int COUNTS = 2 * 2 * 2 * AGES;

  private OnlineLinkPrediction() {}

  /** Takes the file of messages, and optionally the number of seeds. */
  public static void main(String[] arguments) {
    try {
      int seeds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 5;
      compare(Files.readAllLines(Path.of(arguments[0])), seeds);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void compare(List<String> lines, int seeds) throws IOException {
    double online = 0;
    double frozen = 0;
    for (int seed = 0; seed < seeds; seed++) {
      Path folder = Files.createTempDirectory("messages");
      try {
        double[] aucs = run(lines, seed, folder.resolve("store"));
        report("seed " + seed, aucs[0], aucs[1]);
        online += aucs[0] / seeds;
        frozen += aucs[1] / seeds;
      } finally {
        delete(folder);
      }
    }
    report("mean", online, frozen);
  }

  /**
   * The AUC over the last half of the messages, of the model that goes on learning and its twin.
   */
  private static double[] run(List<String> lines, int seed, Path store) {
    // Any user so far may be a negative. Checked ones are never old friends, which is too easy.
    Plan plan =
        Plan.links(SENT)
            .time("time")
            .mostRecent(true)
            .fanout(10)
            .negatives(1)
            .negativeMode(NegativeMode.TRIPLET)
            .uncheckedNegatives(true)
            .columns("time")
            .batchSize(BATCH)
            .seed(seed);
    saveEmptyGraph(store);
    try (LiveGraph graph = LiveGraph.open(store);
        NDManager manager = Devices.newManager("auto")) {
      List<Model> models =
          List.of(
              new Model(manager, seed, lines.size(), lines.size()),
              new Model(manager, seed, lines.size(), lines.size() / 10));
      // Only the count cuts batches, so that a pause of this process changes no figure.
      Feeder feeder = Feeder.of(graph).plan(plan).linger(Duration.ofDays(1));
      for (Batch batch : feeder.batches(events(lines)).toIterable(1)) {
        try (DeviceBatch tensors = DeviceBatch.of(batch, manager)) {
          NDArray counts = counts(tensors);
          models.forEach(model -> model.scoreThenLearn(tensors, counts));
        }
      }
      return models.stream().mapToDouble(model -> model.aucFrom(lines.size() / 2)).toArray();
    }
  }

  private static void saveEmptyGraph(Path store) {
    Column noTimes = Column.of(new long[0]);
    GraphBuilder builder =
        Graph.builder()
            .nodeColumn("user", "key", Column.of(List.of()))
            .nodeColumn("user", "time", noTimes);
    for (Relation relation : List.of(SENT, GOT)) {
      builder.edges(relation, new int[0], new int[0]).edgeColumn(relation, "time", noTimes);
    }
    try (Graph empty = builder.build()) {
      Store.save(empty, store);
    }
  }

  /** A user has the time of their first message, and so is no negative before it. */
  private static Flux<Event> events(List<String> lines) {
    return Flux.fromIterable(lines)
        .map(line -> line.split(" ", -1))
        .map(
            words ->
                Event.edge(words[0], words[1])
                    .type("sent")
                    .with("time", Long.parseLong(words[2]))
                    .bothWays());
  }

  /** Counts the sampled messages of each link's ends, and then those of each negative's. */
  private static NDArray counts(DeviceBatch tensors) {
    Batch batch = tensors.batch();
    int links = (int) batch.seeds().length();
    int[] ids = batch.nodes("user").column("n_id").toIntArray();
    int[] linkOf = batch.nodes("user").column("batch").toIntArray();
    int[] senders = batch.srcIndex().toIntArray();
    int[][] receivers = {batch.dstPosIndex().toIntArray(), batch.dstNegIndex().toIntArray()};
    long[] now = batch.seeds().column("seed_time").toLongArray();
    float[] counts = new float[2 * links * COUNTS];
    for (int way = 0; way < 2; way++) {
      Relation relation = way == 0 ? SENT : GOT;
      int[] ends = batch.edgeIndex(relation).toIntArray();
      long[] times = batch.edges(relation).column("time").toLongArray();
      for (int edge = 0; edge < times.length; edge++) {
        int end = ends[times.length + edge];
        int link = linkOf[end];
        int age =
            Math.min(AGES - 1, (int) (Math.log((double) (now[link] - times[edge])) / Math.log(4)));
        for (int side = 0; side < 2; side++) {
          int[] pair = {senders[link], receivers[side][link]};
          for (int which = 0; which < 2; which++) {
            if (end == pair[which]) {
              int kind = 4 * which + 2 * way + (ids[ends[edge]] == ids[pair[1 - which]] ? 1 : 0);
              counts[(side * links + link) * COUNTS + kind * AGES + age]++;
            }
          }
        }
      }
    }
    return tensors.manager().create(counts, new Shape(2L * links, COUNTS)).add(1).log();
  }

  /** One hidden layer over a pair's counts and a learnt vector for each of its users. */
  private static final class Model {
    /** How many users will come is not known, so any past these share their vectors. */
    private static final int VECTORS = 4096;

    private static final int WIDTH = 16;

    private final NodeEmbedding users;
    private final Dense hidden;
    private final Dense output;
    private final Adam adam;
    private final int learnsFrom;
    private final float[] positives;
    private final float[] negatives;
    private int scored;

    Model(NDManager manager, int seed, int messages, int learnsFrom) {
      manager.getEngine().setRandomSeed(seed);
      users = new NodeEmbedding(manager, VECTORS, WIDTH);
      hidden = new Dense(manager, COUNTS + 3 * WIDTH, 64);
      output = new Dense(manager, 64, 1);
      adam = new Adam(0.01, 0, users, hidden, output);
      this.learnsFrom = learnsFrom;
      positives = new float[messages];
      negatives = new float[messages];
    }

    void scoreThenLearn(DeviceBatch batch, NDArray counts) {
      float[] scores = scores(batch, counts).toFloatArray();
      int links = scores.length / 2;
      System.arraycopy(scores, 0, positives, scored, links);
      System.arraycopy(scores, links, negatives, scored, links);
      scored += links;
      if (scored <= learnsFrom) {
        adam.step(
            () -> {
              NDList sides = scores(batch, counts).split(2);
              return Activation.softPlus(sides.get(0).neg().concat(sides.get(1))).mean();
            });
      }
    }

    /** The links' scores, and then their negatives'. */
    private NDArray scores(DeviceBatch batch, NDArray counts) {
      NDArray from = vectors(batch, "src_index", "src_index");
      NDArray to = vectors(batch, "dst_pos_index", "dst_neg_index");
      NDArray inputs = NDArrays.concat(new NDList(counts, from, to, from.mul(to)), 1);
      return output.forward(Activation.relu(hidden.forward(inputs)));
    }

    private NDArray vectors(DeviceBatch batch, String first, String second) {
      NDArray rows = batch.links(first).concat(batch.links(second)).toType(DataType.INT64, false);
      return users.forward(batch.nodes("user", "n_id").get(rows).mod(VECTORS));
    }

    /** How often a link scores above a negative, over all their pairs. A tie counts half. */
    double aucFrom(int first) {
      float[] links = Arrays.copyOfRange(positives, first, scored);
      float[] others = Arrays.copyOfRange(negatives, first, scored);
      Arrays.sort(links);
      Arrays.sort(others);
      double wins = 0;
      int below = 0;
      int notAbove = 0;
      for (float link : links) {
        while (below < others.length && others[below] < link) {
          below++;
        }
        while (notAbove < others.length && others[notAbove] <= link) {
          notAbove++;
        }
        wins += (below + notAbove) / 2.0;
      }
      return wins / links.length / others.length;
    }
  }

  private static void report(String name, double online, double frozen) {
    System.out.printf(Locale.ROOT, "%-7s AUC online %.4f  frozen %.4f%n", name, online, frozen);
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
