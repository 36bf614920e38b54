package io.graphflux.files;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The columns that identify each seed in a file of predictions: its keys or ids, and its time. */
final class SeedNames {
  private final Batch batch;
  private final @Nullable GraphInfo graph;
  private final int count;
  private final Map<String, Column> columns = new LinkedHashMap<>();

  /** The ids behind the keys, and the time. */
  private final List<long[]> identity = new ArrayList<>();

  SeedNames(Batch batch, @Nullable Plan plan, @Nullable GraphInfo graph) {
    this.batch = batch;
    this.graph = graph;
    count = (int) batch.seeds().length();
    Optional<String> pairs = owner(Scope.RELATION, Names.EDGE_LABEL_INDEX);
    Optional<String> triplets = owner(Scope.NODE_TYPE, Names.SRC_INDEX);
    if (pairs.isPresent()) {
      addPairs(Relation.parse(pairs.get()), plan);
    } else if (triplets.isPresent()) {
      addEnd(SeedTable.SOURCE, triplets.get(), batch.srcIndex()::getLong);
      addEnd(
          SeedTable.DESTINATION,
          owner(Scope.NODE_TYPE, Names.DST_POS_INDEX).orElseThrow(),
          batch.dstPosIndex()::getLong);
    } else if (owner(Scope.NODE_TYPE, Names.PTR).isPresent()) {
      addGraphs();
    } else {
      addNodes(Names.KEY, Names.NODE_ID, seedType(), row -> row);
    }
    Column times = batch.seeds().columns().get(Names.SEED_TIME);
    if (times != null) {
      columns.put(SeedTable.TIME, times);
      identity.add(times.toLongArray());
    }
  }

  Map<String, Column> columns() {
    return columns;
  }

  /** A hash of a row's seed, which is never 0. */
  int fingerprint(int row) {
    long hash = 0;
    for (long[] part : identity) {
      hash = Mix.at(hash, part[row]);
    }
    return (int) hash | 1;
  }

  private Optional<String> owner(Scope scope, String field) {
    return batch.sample().owners(scope).stream()
        .filter(owner -> batch.sample().columns(scope, owner).containsKey(field))
        .findFirst();
  }

  private String seedType() {
    List<String> types =
        batch.nodeTypes().stream().filter(type -> batch.batchSize(type) > 0).toList();
    if (types.size() != 1) {
      throw new IllegalArgumentException(
          "A file holds seeds of one node type, not of " + Messages.list(types) + ".");
    }
    return types.get(0);
  }

  /** The links come before their negatives, and lie turned round if the plan follows out-edges. */
  private void addPairs(Relation arrived, @Nullable Plan plan) {
    if (plan == null) {
      throw new IllegalArgumentException(
          "Only the plan tells which end of a pair is its source. Make the writer with"
              + " PredictionWriter.create(file, plan, loader.graph()).");
    }
    Column ends = batch.edgeLabelIndex();
    List<String> types = List.of(arrived.source(), arrived.destination());
    int source = plan.spec().get(PlanKey.DIRECTION) == Direction.OUT ? 1 : 0;
    addEnd(SeedTable.SOURCE, types.get(source), row -> ends.getLong(source, (int) row));
    addEnd(
        SeedTable.DESTINATION, types.get(1 - source), row -> ends.getLong(1 - source, (int) row));
  }

  private void addGraphs() {
    Frame seeds = batch.seeds();
    String name = seeds.columns().containsKey(Names.KEY) ? Names.KEY : Names.GRAPH_ID;
    columns.put(name, seeds.column(name));
    identity.add(seeds.column(Names.GRAPH_ID).toLongArray());
  }

  private void addEnd(String name, String type, LongUnaryOperator localIndex) {
    addNodes(name, name + "_" + Names.NODE_ID, type, localIndex);
  }

  private void addNodes(String keyName, String idName, String type, LongUnaryOperator localIndex) {
    Frame nodes = batch.nodes(type);
    long[] ids =
        LongStream.range(0, count)
            .map(localIndex)
            .map(nodes.column(Names.NODE_ID)::getLong)
            .toArray();
    identity.add(ids);
    Column keys = nodes.columns().get(Names.KEY);
    if (keys != null) {
      columns.put(
          keyName,
          keys.lifetime()
              .pinned(
                  () ->
                      Columns.take(Space.COLLECTED, Lifetime.COLLECTED, keys, count, localIndex)));
    } else {
      boolean idsAreKeys =
          graph != null
              && !Messages.named(graph.nodeTypes(), type, "node type")
                  .columns()
                  .containsKey(Names.KEY);
      columns.put(idsAreKeys ? keyName : idName, Column.of(ids));
    }
  }
}
