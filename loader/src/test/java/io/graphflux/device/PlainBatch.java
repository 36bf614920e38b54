package io.graphflux.device;

import static io.graphflux.device.PlainEdges.FROM;
import static io.graphflux.device.PlainEdges.TO;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.sample.RandomBatches;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A batch as lists of rows, on which each transform is done in the obvious way, in place. */
final class PlainBatch {
  private static final String HOP = " hop";

  /** A link field, and the node type that each of its values points into. */
  private record Link(Shape shape, List<Long> positions, List<String> types) {}

  Map<String, PlainRows> nodes = new LinkedHashMap<>();
  Map<Relation, PlainEdges> edges = new LinkedHashMap<>();
  final PlainRows seeds;
  DataType ids = DataType.INT32;
  boolean layered;
  int hops;
  private final Map<String, Link> links = new LinkedHashMap<>();
  private final Map<String, Integer> targets = new HashMap<>();
  private Map<String, Integer> offsets = Map.of();

  PlainBatch(RandomBatches.Drawn drawn) {
    Batch batch = drawn.batch();
    seeds = new PlainRows(batch.seeds());
    for (String type : batch.nodeTypes()) {
      PlainRows rows = new PlainRows(batch.nodes(type));
      int[] perHop = batch.numSampledNodes(type);
      rows.note(HOP, row -> hopOf(row, perHop));
      nodes.put(type, rows);
      hops = perHop.length - 1;
    }
    layered = drawn.ownSampler() || drawn.kinds().contains("DIRECTIONAL");
    batch.relations().forEach(relation -> addEdges(batch, relation, drawn.ownSampler()));
    drawn.links().ifPresent(relation -> addLinks(batch, relation, drawn.plan()));
  }

  private static int hopOf(int row, int[] perHop) {
    return (int)
        IntStream.rangeClosed(1, perHop.length)
            .filter(end -> Arrays.stream(perHop, 0, end).sum() <= row)
            .count();
  }

  private void addEdges(Batch batch, Relation relation, boolean ownSampler) {
    PlainRows rows = new PlainRows(batch.edges(relation));
    PlainRows sources = nodes.get(relation.source());
    PlainRows destinations = nodes.get(relation.destination());
    rows.note(FROM, row -> (int) batch.edgeIndex(relation).getLong(0, row));
    rows.note(TO, row -> (int) batch.edgeIndex(relation).getLong(1, row));
    edges.put(
        relation,
        new PlainEdges(rows, sources.size(), destinations.size(), sources == destinations));
    for (int row = 0; row < rows.size() && ownSampler; row++) {
      int hop = hopOf(row, batch.numSampledEdges(relation));
      layered &=
          destinations.get(rows.get(row, TO), HOP) == hop
              && sources.get(rows.get(row, FROM), HOP) <= hop + 1;
    }
  }

  private void addLinks(Batch batch, Relation relation, Plan plan) {
    if (plan.spec().get(PlanKey.NEGATIVE_MODE) == NegativeMode.TRIPLET) {
      addLink("src_index", batch.srcIndex(), List.of(relation.source()));
      addLink("dst_pos_index", batch.dstPosIndex(), List.of(relation.destination()));
      addLink("dst_neg_index", batch.dstNegIndex(), List.of(relation.destination()));
    } else {
      addLink(
          "edge_label_index",
          batch.edgeLabelIndex(),
          plan.spec().get(PlanKey.DIRECTION) == Direction.IN
              ? List.of(relation.source(), relation.destination())
              : List.of(relation.destination(), relation.source()));
    }
  }

  private void addLink(String name, Column field, List<String> typeOfEachPart) {
    List<Long> positions = Arrays.stream(field.toLongArray()).boxed().toList();
    links.put(
        name,
        new Link(
            new Shape(field.length())
                .add(field.type().shape().stream().mapToLong(size -> size).toArray()),
            positions,
            typeOfEachPart.stream()
                .flatMap(
                    type ->
                        Collections.nCopies(positions.size() / typeOfEachPart.size(), type)
                            .stream())
                .toList()));
  }

  void widenIds() {
    ids = DataType.INT64;
    nodes
        .values()
        .forEach(rows -> rows.retype(Set.of("n_id", "batch")::contains, DataType.INT32, ids));
  }

  void widenFeatures() {
    Stream.of(
            nodes.values().stream(),
            edges.values().stream().map(each -> each.table),
            Stream.of(seeds))
        .flatMap(all -> all)
        .forEach(rows -> rows.retype(name -> true, DataType.FLOAT16, DataType.FLOAT32));
  }

  void flip() {
    Map<Relation, PlainEdges> turned = new LinkedHashMap<>();
    edges.forEach(
        (relation, each) -> {
          String name =
              relation.name().startsWith("rev_")
                  ? relation.name().substring(4)
                  : "rev_" + relation.name();
          turned.put(
              each.oneType
                  ? relation
                  : new Relation(relation.destination(), name, relation.source()),
              each);
          each.flip();
        });
    edges = turned;
    layered = false;
  }

  void sortBy(String end) {
    edges.values().forEach(each -> each.sortBy(end));
    layered &= end.equals(TO);
  }

  long localIndex(String type, long nodeId) {
    return nodes.get(type).longs("n_id").indexOf(nodeId);
  }

  void toLocal(String column, String type) {
    seeds.put(
        column,
        new PlainRows.Form(ids, seeds.forms.get(column).shape()),
        row ->
            seeds.rows.get(row).get(column).stream()
                .map(id -> (Number) localIndex(type, id.longValue()))
                .toList());
  }

  /** Keeps the nodes that are near enough to the seeds, and the edges into all but the furthest. */
  void trim(int layer, boolean block) {
    if (layer == 0 && !block) {
      return;
    }
    hops -= layer;
    edges.forEach(
        (relation, each) ->
            each.table.rows.removeIf(
                row ->
                    nodes.get(relation.destination()).get(row.get(TO).get(0).intValue(), HOP)
                        >= hops));
    nodes.forEach(
        (type, rows) -> {
          rows.rows.removeIf(row -> row.get(HOP).get(0).intValue() > hops);
          targets.put(
              type, (int) rows.longs(HOP).stream().filter(hop -> hop < hops || !block).count());
        });
    edges.forEach(
        (relation, each) -> {
          each.sourceCount = nodes.get(relation.source()).size();
          each.destinationCount = targets.get(relation.destination());
        });
  }

  void degrees() {
    nodes.forEach(
        (type, rows) -> {
          rows.put(
              "in_degree",
              PlainRows.Form.of(ids),
              node -> List.of(degree(relation -> relation.destination().equals(type), TO, node)));
          rows.put(
              "out_degree",
              PlainRows.Form.of(ids),
              node -> List.of(degree(relation -> relation.source().equals(type), FROM, node)));
        });
  }

  private long degree(Predicate<Relation> relations, String end, long node) {
    return edges.keySet().stream()
        .filter(relations)
        .mapToLong(relation -> Collections.frequency(edges.get(relation).table.longs(end), node))
        .sum();
  }

  void symmetricNorm() {
    for (PlainEdges each : edges.values()) {
      List<PlainEdges.Edge> list = each.list();
      each.table.put(
          "norm", PlainRows.Form.of(DataType.FLOAT32), row -> List.of(each.norm(list.get(row))));
    }
  }

  void selfLoops(Predicate<Relation> grouped) {
    edges.forEach(
        (relation, each) -> {
          if (each.oneType) {
            each.addLoops();
            if (layered || grouped.test(relation)) {
              each.sortBy(TO);
            }
          }
        });
  }

  void toHomogeneous() {
    Map<String, Integer> starts = new LinkedHashMap<>();
    int count = 0;
    for (String type : nodes.keySet()) {
      nodes
          .get(type)
          .put(
              "node_type", PlainRows.Form.of(DataType.INT32), row -> List.of((long) starts.size()));
      starts.put(type, count);
      count += nodes.get(type).size();
    }
    List<Relation> relations = List.copyOf(edges.keySet());
    edges.forEach(
        (relation, each) -> {
          each.table.put(
              "edge_type",
              PlainRows.Form.of(DataType.INT32),
              row -> List.of((long) relations.indexOf(relation)));
          each.table.note(FROM, row -> each.table.get(row, FROM) + starts.get(relation.source()));
          each.table.note(TO, row -> each.table.get(row, TO) + starts.get(relation.destination()));
        });
    links.replaceAll(
        (name, link) ->
            new Link(
                link.shape(),
                IntStream.range(0, link.types().size())
                    .mapToObj(i -> link.positions().get(i) + starts.get(link.types().get(i)))
                    .toList(),
                Collections.nCopies(link.types().size(), "node")));
    layered &= nodes.size() == 1 && edges.size() == 1;
    nodes = Map.of("node", PlainRows.join(nodes.values()));
    edges =
        Map.of(
            Relation.DEFAULT,
            new PlainEdges(
                PlainRows.join(edges.values().stream().map(each -> each.table).toList()),
                count,
                count,
                true));
    targets.clear();
    offsets = starts;
  }

  void check(DeviceBatch batch) {
    assertThat(batch.nodeTypes()).containsExactlyElementsOf(nodes.keySet());
    assertThat(batch.relations()).containsExactlyElementsOf(edges.keySet());
    assertThat(batch.hops()).as("hops").isEqualTo(layered ? hops : 0);
    offsets.forEach((type, offset) -> assertThat(batch.offset(type)).isEqualTo(offset));
    seeds.check(batch::seeds);
    nodes.forEach(
        (type, rows) -> {
          assertThat(batch.numNodes(type)).isEqualTo(rows.size());
          assertThat(batch.numTargets(type)).isEqualTo(targets.getOrDefault(type, rows.size()));
          assertThat(batch.graph().nodes(type).columns().columns().keySet())
              .isEqualTo(rows.forms.keySet());
          rows.check(name -> batch.nodes(type, name));
          if (rows.forms.containsKey("batch")) {
            checkBatchIndex(batch.batchIndex(type).validate(), rows.longs("batch"));
          }
        });
    edges.forEach(
        (relation, each) -> {
          assertThat(batch.graph().edges(relation).columns().columns().keySet())
              .isEqualTo(each.table.forms.keySet());
          each.checkEnds(batch.adjacency(relation), ids);
          each.table.check(name -> batch.edges(relation, name));
        });
    links.forEach(
        (name, link) -> {
          assertThat(List.of(batch.links(name).getShape(), batch.links(name).getDataType()))
              .containsExactly(link.shape(), ids);
          assertThat(PlainRows.read(batch.links(name))).as(name).isEqualTo(link.positions());
        });
    if (links.containsKey("edge_label_index")) {
      new PlainRows(
              Frame.of(
                  batch.batch().edgeLabel().length(),
                  Map.of("edge_label", batch.batch().edgeLabel())))
          .check(batch::links);
    }
  }

  private void checkBatchIndex(DeviceIndex index, List<Long> due) {
    assertThat(index.toList()).isEqualTo(due);
    if (index.isSorted()) {
      assertThat(index.indptr().getDataType()).isEqualTo(ids);
      assertThat(PlainRows.read(index.indptr()))
          .isEqualTo(
              LongStream.rangeClosed(0, seeds.size())
                  .mapToObj(seed -> due.stream().filter(each -> each < seed).count())
                  .toList());
    }
  }
}
