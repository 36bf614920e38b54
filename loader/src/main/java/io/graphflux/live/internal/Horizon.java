package io.graphflux.live.internal;

import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A viewpoint in ids and counts, which hold in every state. Immutable. */
final class Horizon {
  final Version version;

  /** The oldest commit that any seed sees. */
  final long earliest;

  private final Version nodes;
  private final Version[] seeds;

  /** By seed: its node, if that comes with its edges, and the version that then holds those. */
  private final int[] ownNodes;

  private final Version[] ownVersions;
  private final @Nullable String ownType;
  private final Map<Integer, Section> brought;
  private final Map<Integer, Map<String, Integer>> broughtKeys;
  private final Map<List<Object>, Map<Integer, IntList>> broughtEdges = new ConcurrentHashMap<>();

  Horizon(State state, Viewpoint from) {
    version = state.version(from.commit());
    nodes = state.version(from.nodesOf());
    long[] commits = from.seedCommits();
    seeds =
        commits == null || commits.length == 0
            ? new Version[] {version}
            : Arrays.stream(commits).mapToObj(state::version).toArray(Version[]::new);
    earliest = Arrays.stream(seeds).mapToLong(Version::commit).min().orElseThrow();
    ownNodes = new int[seeds.length];
    Arrays.fill(ownNodes, -1);
    ownVersions = seeds.clone();
    Viewpoint.Nodes own = from.ownEdges();
    ownType = own == null ? null : own.type();
    for (int seed = 0; own != null && seed < own.keys().size(); seed++) {
      NodeTable table = state.nodes(own.type());
      int id = table.find(own.keys().get(seed), nodes.added()[table.index]);
      if (id >= seeds[seed].added()[table.index]) {
        ownNodes[seed] = id;
        ownVersions[seed] = state.version(seeds[seed].commit() + 1);
      }
    }
    Staging staging = new Staging(state, version);
    from.brought().forEach(event -> bring(staging, event.data()));
    brought = staging.sections();
    broughtKeys = staging.newKeys();
  }

  private static void bring(Staging staging, EventData event) {
    try {
      if (event.kind() != EventData.Kind.NODE && event.kind() != EventData.Kind.EDGE) {
        throw new IllegalArgumentException("A request brings only nodes and edges.");
      }
      staging.add(event);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Event " + Messages.quote(event) + ": " + e.getMessage(), e);
    }
  }

  /** Whether it shows more than a version, or not the same to every seed. */
  boolean isSpecial() {
    return !brought.isEmpty() || earliest < version.commit() || nodes.commit() > version.commit();
  }

  /** Each end of a link has a row of its own, so rows go round the seeds. */
  Version seenBy(int seedRow) {
    return seeds[seedRow % seeds.length];
  }

  /** The id below which a seed sees an owner's edges. */
  long edgeBound(EdgeTable edges, String ownerType, int owner, int seedRow) {
    int seed = seedRow % seeds.length;
    return (ownNodes[seed] == owner && ownerType.equals(ownType) ? ownVersions : seeds)
        [seed].added()[edges.index];
  }

  /** The ids that commits have given out. Those that were brought follow. */
  long committed(Table table) {
    return (table instanceof NodeTable ? nodes : version).added()[table.index];
  }

  long count(Table table) {
    Section more = brought(table);
    return committed(table) - version.removed()[table.index] + (more == null ? 0 : more.added);
  }

  @Nullable Section brought(Table table) {
    return brought.get(table.index);
  }

  /** By owner, the places among the edges that were brought. */
  Map<Integer, IntList> broughtEdges(EdgeTable table, boolean outward) {
    Section edges = brought(table);
    if (edges == null) {
      return Map.of();
    }
    return broughtEdges.computeIfAbsent(
        List.of(table.index, outward),
        absent -> {
          Map<Integer, IntList> byOwner = new HashMap<>();
          int[] owners = (outward ? edges.sources : edges.destinations).array();
          for (int edge = 0; edge < edges.added; edge++) {
            byOwner.computeIfAbsent(owners[edge], owner -> new IntList()).add(edge);
          }
          return byOwner;
        });
  }

  int find(NodeTable table, String key) {
    int id = table.find(key, table.keys < 0 ? count(table) : committed(table));
    return id >= 0 ? id : broughtKeys.getOrDefault(table.index, Map.of()).getOrDefault(key, -1);
  }

  ColumnReader reader(Table table, String column) {
    return new ColumnReader(table, column, brought(table), committed(table), true);
  }

  /** A reader of times, if the table has the column. */
  @Nullable ColumnReader times(Table table, @Nullable String column) {
    return column != null && table.schema.containsKey(column) ? reader(table, column) : null;
  }
}
