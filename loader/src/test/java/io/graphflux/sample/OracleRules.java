package io.graphflux.sample;

import static io.graphflux.sample.PlainGraph.NO_TIME;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.PlainGraph.Edge;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Who a plan's seeds are and what each may see, as the docs tell it, one edge at a time. */
final class OracleRules {
  /** A node seed is its own source and destination. Only a stored link has an edge id. */
  record Seed(int source, int destination, long time, long edgeId, List<Integer> negatives) {}

  final PlainGraph graph;
  final PlanSpec spec;
  final Optional<Relation> links;
  final Optional<Frame> table;
  final boolean out;
  final boolean temporal;
  final boolean disjoint;
  private final String timeColumn;
  private final Optional<Long> asOf;
  private final Map<Relation, Set<Long>> shown = new HashMap<>();
  private final Consumer<String> met;

  /** {@code met} is told of each rule that decides something. */
  OracleRules(PlainGraph graph, Plan plan, Consumer<String> met) {
    this.graph = graph;
    this.met = met;
    spec = plan.spec();
    links = spec.findOnly(PlanKey.LINKS).map(Relation::parse);
    table = plan.table().map(SeedTable::frame);
    out = spec.get(PlanKey.DIRECTION) == Direction.OUT;
    temporal = spec.has(PlanKey.TIME);
    disjoint = temporal || spec.get(PlanKey.DISJOINT);
    asOf = spec.find(PlanKey.AS_OF).map(Long::parseLong);
    timeColumn = spec.find(PlanKey.TIME).orElse(spec.has(PlanKey.AS_OF) ? "time" : "");
    for (Relation relation : graph.relations()) {
      if (graph.hasSplits(relation) && !visibleSplits().contains("all")) {
        shown.put(
            relation,
            visibleSplits().stream()
                .flatMap(
                    split ->
                        Arrays.stream(graph.graph().split(relation, split).toLongArray()).boxed())
                .collect(Collectors.toSet()));
      }
    }
  }

  private List<String> visibleSplits() {
    if (spec.has(PlanKey.VISIBLE)) {
      return spec.get(PlanKey.VISIBLE);
    }
    return spec.find(PlanKey.SEEDS).orElse("train").equalsIgnoreCase("test")
        ? List.of("train", "val")
        : List.of("train");
  }

  String sourceType() {
    return links
        .map(Relation::source)
        .or(() -> spec.findOnly(PlanKey.NODE_TYPE))
        .orElse(Graph.DEFAULT_TYPE);
  }

  String destinationType() {
    return links.map(Relation::destination).orElseGet(this::sourceType);
  }

  /** The plan's seed list, in which {@code input_id} is a position. */
  List<Seed> seeds() {
    if (table.isPresent()) {
      return LongStream.range(0, table.get().length()).mapToObj(this::tableSeed).toList();
    }
    if (links.isPresent()) {
      Relation relation = links.get();
      String split = spec.find(PlanKey.SEEDS).orElse(graph.hasSplits(relation) ? "train" : "all");
      List<Edge> all = graph.edges(relation);
      return (split.equals("all")
              ? all.stream()
              : Arrays.stream(graph.graph().split(relation, split).toIntArray()).mapToObj(all::get))
          .map(
              edge ->
                  seed(
                      edge.source(),
                      edge.destination(),
                      graph.time(relation, timeColumn, edge),
                      edge.id(),
                      List.of()))
          .toList();
    }
    return spec
        .find(PlanKey.IDS)
        .orElseGet(() -> IntStream.range(0, graph.count(sourceType())).boxed().toList())
        .stream()
        .map(node -> seed(node, node, NO_TIME, -1, List.of()))
        .toList();
  }

  private Seed tableSeed(long row) {
    Frame rows = table.orElseThrow();
    return seed(
        node(sourceType(), links.isPresent() ? "src" : "key", row),
        node(destinationType(), links.isPresent() ? "dst" : "key", row),
        Math.max(PlainGraph.time(rows, "time", row), PlainGraph.time(rows, timeColumn, row)),
        -1,
        rows.columns().keySet().stream()
            .filter(name -> name.startsWith("dst_neg"))
            .sorted()
            .map(name -> node(destinationType(), name, row))
            .toList());
  }

  private int node(String type, String column, long row) {
    Column keys = table.orElseThrow().column(column);
    String key =
        keys.type().element() == ElementType.TEXT ? keys.getText(row) : "" + keys.getLong(row);
    return graph.graph().nodeId(type, key).orElseThrow();
  }

  private Seed seed(int source, int destination, long given, long edgeId, List<Integer> negatives) {
    long ofEnds =
        Math.max(nodeTime(sourceType(), source), nodeTime(destinationType(), destination));

    long time =
        LongStream.of(given, ofEnds, asOf.orElse(NO_TIME))
            .filter(each -> each != NO_TIME)
            .findFirst()
            .orElse(NO_TIME);
    return new Seed(source, destination, time, edgeId, negatives);
  }

  /** What a relation of the graph is called in the batch, and the other way round. */
  Relation inBatch(Relation relation) {
    return out && !relation.source().equals(relation.destination())
        ? PlainGraph.opposite(relation)
        : relation;
  }

  /** The end that sends the edge's message. */
  int neighbor(Edge edge) {
    return out ? edge.destination() : edge.source();
  }

  /** The end that is expanded. */
  int owner(Edge edge) {
    return out ? edge.source() : edge.destination();
  }

  int fanout(Relation relation, int hop) {
    return spec.get(PlanKey.FANOUTS)
        .getOrDefault(relation.toString(), spec.get(PlanKey.FANOUT))
        .get(hop);
  }

  Optional<Relation> reverse(Relation relation) {
    Optional<Relation> named = spec.find(PlanKey.REVERSE).map(Relation::parse);
    if (named.isPresent() && relation.equals(links.orElseThrow())) {
      return named;
    }
    return named.equals(Optional.of(relation)) ? links : graph.reverse(relation);
  }

  long time(Relation relation, Edge edge) {
    long own = graph.time(relation, timeColumn, edge);
    long neighbor = nodeTime(inBatch(relation).source(), neighbor(edge));
    return isMissing(neighbor) ? own : Math.max(own, neighbor);
  }

  private boolean isMissing(long time) {
    return time == -1 && !spec.get(PlanKey.SHOW_UNDATED);
  }

  /** Whether an edge has a missing time, or none and a neighbour whose time is missing. */
  private boolean isUndated(Relation relation, Edge edge, long neighborTime) {
    long own = graph.time(relation, timeColumn, edge);
    return isMissing(own) || (own == NO_TIME && isMissing(neighborTime));
  }

  private boolean isUndated(Relation relation, Edge edge) {
    return isUndated(relation, edge, nodeTime(inBatch(relation).source(), neighbor(edge)));
  }

  private long nodeTime(String type, int node) {
    return graph.time(type, timeColumn, node);
  }

  /** The edges of a node that its seed may see, less the supervision, in the order of their ids. */
  List<Edge> visible(Relation relation, int node, Seed seed, List<Seed> batch) {
    return graph.edges(relation).stream()
        .filter(edge -> owner(edge) == node)
        .filter(edge -> unless("hidden split", !inShownSplit(relation, edge)))
        .filter(edge -> unless("undated", isUndated(relation, edge)))
        .filter(edge -> unless("future edge", !isPast(time(relation, edge), seed)))
        .filter(edge -> unless("old edge", isTooOld(time(relation, edge), seed)))
        .filter(
            edge ->
                unless(
                    temporal ? "own event" : "supervision",
                    isSupervision(relation, edge, seed, batch)))
        .toList();
  }

  List<Edge> eligible(Relation relation, int node, Seed seed, List<Seed> batch) {
    Column weights =
        graph.graph().edges(relation).columns().get(spec.find(PlanKey.WEIGHT).orElse(""));
    return visible(relation, node, seed, batch).stream()
        .filter(edge -> unless("zero weight", weights != null && weights.getDouble(edge.id()) == 0))
        .toList();
  }

  private boolean unless(String rule, boolean hides) {
    if (hides) {
      met.accept(rule);
    }
    return !hides;
  }

  private boolean inShownSplit(Relation relation, Edge edge) {
    return !shown.containsKey(relation) || shown.get(relation).contains(edge.id());
  }

  private boolean isPast(long time, Seed seed) {
    if (temporal && isMissing(seed.time())) {
      return time == NO_TIME;
    }
    long bound = Math.min(temporal ? seed.time() : Long.MAX_VALUE, asOf.orElse(Long.MAX_VALUE));
    return time < bound || (time == bound && spec.get(PlanKey.INCLUSIVE));
  }

  private boolean isTooOld(long time, Seed seed) {
    return spec.has(PlanKey.TIME_WINDOW)
        && time != NO_TIME
        && seed.time() - time > Long.parseLong(spec.get(PlanKey.TIME_WINDOW));
  }

  private boolean isSupervision(Relation relation, Edge edge, Seed seed, List<Seed> batch) {
    if (links.isEmpty()
        || spec.get(PlanKey.KEEP_SUPERVISION)
        || !(relation.equals(links.get()) || mayBeReverse(relation))) {
      return false;
    }
    if (!temporal) {
      return batch.stream().anyMatch(link -> joins(relation, edge, link));
    }
    return joins(relation, edge, seed)
        && (graph.time(relation, timeColumn, edge) == NO_TIME
            || time(relation, edge) == seed.time());
  }

  private boolean mayBeReverse(Relation relation) {
    Optional<Relation> known = reverse(links.orElseThrow());
    return known.isPresent()
        ? known.get().equals(relation)
        : !unless(
            "possible reverse",
            PlainGraph.runOpposite(relation, links.orElseThrow())
                && !graph.relations().contains(PlainGraph.opposite(relation)));
  }

  private boolean joins(Relation relation, Edge edge, Seed link) {
    boolean forth = edge.source() == link.source() && edge.destination() == link.destination();
    boolean back = edge.source() == link.destination() && edge.destination() == link.source();
    return (forth && relation.source().equals(sourceType()))
        || (back && relation.source().equals(destinationType()));
  }

  /** The nodes from which a link's negatives are drawn. */
  List<Integer> negatives(Seed seed) {
    Relation relation = links.orElseThrow();
    List<Edge> edges =
        graph.edges(relation).stream()
            .filter(
                edge ->
                    inShownSplit(relation, edge)
                        && isPast(graph.time(relation, timeColumn, edge), seed))
            .toList();
    Set<Integer> withInEdges =
        edges.stream()
            .filter(edge -> !isUndated(relation, edge, nodeTime(sourceType(), edge.source())))
            .filter(
                edge ->
                    isMissing(nodeTime(sourceType(), edge.source()))
                        || isPast(nodeTime(sourceType(), edge.source()), seed))
            .map(Edge::destination)
            .collect(Collectors.toSet());
    Set<Integer> forbidden = new HashSet<>();
    if (!spec.get(PlanKey.UNCHECKED_NEGATIVES)) {
      forbidden.add(seed.destination());
      forbidden.add(sourceType().equals(destinationType()) ? seed.source() : -1);
      edges.stream()
          .filter(edge -> edge.source() == seed.source() && isPast(time(relation, edge), seed))
          .filter(edge -> !isUndated(relation, edge))
          .forEach(edge -> forbidden.add(edge.destination()));
      for (Seed other : temporal ? List.<Seed>of() : seeds()) {
        unless("own link", other.source() == seed.source() && forbidden.add(other.destination()));
      }
    }
    return IntStream.range(0, graph.count(destinationType()))
        .filter(node -> !forbidden.contains(node))
        .filter(
            node ->
                spec.get(PlanKey.FUTURE_NEGATIVES)
                    || (unless("undated", isMissing(nodeTime(destinationType(), node)))
                        && unless("future node", !isPast(nodeTime(destinationType(), node), seed))))
        .filter(node -> !spec.get(PlanKey.NEGATIVES_BY_DEGREE) || withInEdges.contains(node))
        .boxed()
        .toList();
  }
}
