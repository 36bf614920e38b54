package io.graphflux.live.internal.snapshot;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import io.graphflux.live.internal.staging.Staging;
import io.graphflux.memory.internal.IntList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Viewpoint} resolved to ids and counts: which nodes, edges and updates each seed sees. It
 * stays valid across compactions. Immutable.
 */
final class ResolvedViewpoint {
  /** Stands for a seed's row where a read is for the whole version. */
  static final int NO_SEED = -1;

  final Version version;

  /** The oldest commit that any seed sees. */
  final long earliest;

  private final Version nodes;
  private final Viewpoint.Rule rule;
  private final long[] moments;

  /** By table, and then by seed, how many ids it sees. */
  private final Map<Integer, long[]> idsSeen = new ConcurrentHashMap<>();

  /** By seed: its node, if that comes with its edges, and the version that then holds those. */
  private final int[] ownNodes;

  private final @Nullable Version[] ownVersions;
  private final @Nullable String ownType;
  private final Map<Integer, Section> brought;
  private final Map<Integer, Map<String, Integer>> broughtKeys;
  private final Map<List<Object>, Map<Integer, IntList>> broughtEdges = new ConcurrentHashMap<>();

  ResolvedViewpoint(State state, Viewpoint from) {
    version = state.version(from.commit());
    nodes = state.version(from.nodesOf());
    rule = from.rule();
    long[] given = from.seedMoments();
    moments =
        given == null || given.length == 0 ? new long[] {Moment.after(version.commit())} : given;
    earliest =
        state.version(Moment.lastWholeCommit(Arrays.stream(moments).min().orElseThrow())).commit();
    ownNodes = new int[moments.length];
    Arrays.fill(ownNodes, -1);
    ownVersions = new Version[moments.length];
    Viewpoint.Nodes own = from.ownEdges();
    ownType = own == null ? null : own.type();
    for (int seed = 0; own != null && seed < own.ids().length; seed++) {
      NodeTable table = state.nodes(own.type());
      int id = own.ids()[seed];
      if (id >= state.idsBefore(table, moments[seed])) {
        ownNodes[seed] = id;
        ownVersions[seed] = state.version(Moment.lastWholeCommit(moments[seed]) + 1);
      }
    }
    Staging staging = new Staging(state, version, null);
    from.brought().stream()
        .flatMap(event -> event.data().singles().stream())
        .forEach(event -> bring(staging, event));
    brought = staging.sections();
    broughtKeys = staging.newKeys();
  }

  private static void bring(Staging staging, EventData event) {
    try {
      if (event.kind() != EventData.Kind.NODE && event.kind() != EventData.Kind.EDGE) {
        throw new IllegalArgumentException("A query takes only node and edge events.");
      }
      staging.add(event);
      if (!staging.newClasses().isEmpty()) {
        Addition unknown = staging.newClasses().get(0);
        throw new IllegalArgumentException(
            "Column "
                + Messages.quote(requireNonNull(unknown.column()))
                + " has no class "
                + Messages.quote(requireNonNull(unknown.newClass()))
                + " yet. Feed it first, or leave the value out.");
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Event " + Messages.quote(event) + ": " + e.getMessage(), e);
    }
  }

  /** Whether it shows more than a version, or not the same to every seed. */
  boolean isSpecial() {
    return !brought.isEmpty() || earliest < version.commit() || nodes.commit() > version.commit();
  }

  boolean isByEvent() {
    return rule == Viewpoint.Rule.BY_EVENT;
  }

  /** The last commit of which any seed sees anything. */
  long lastCommit() {
    return nodes.commit();
  }

  boolean datesUpdates() {
    return rule != Viewpoint.Rule.UNDATED_UPDATES;
  }

  /** The clock that dates updates in a plan with this time column. */
  int clockOf(State state, @Nullable String timeColumn) {
    return datesUpdates() ? state.clocks().clockOf(timeColumn) : ReadPoint.UNTIMED;
  }

  /** Each end of a link has a row of its own, so rows go round the seeds. */
  ReadPoint point(int seedRow, int clock, long latest) {
    long moment =
        seedRow == NO_SEED ? Moment.after(version.commit()) : moments[seedRow % moments.length];
    return new ReadPoint(moment, clock, latest, nodes.commit() > version.commit());
  }

  /** The whole version, with all its updates. */
  ReadPoint whole() {
    return point(NO_SEED, ReadPoint.UNTIMED, Long.MAX_VALUE);
  }

  /** The id below which a seed sees a table's rows. */
  long idsSeenBy(State state, Table table, int seedRow) {
    if (seedRow == NO_SEED || earliest == version.commit()) {
      return version.added(table.index);
    }
    long[] bySeed = idsSeen.get(table.index);
    if (bySeed == null) {
      bySeed = Arrays.stream(moments).map(moment -> state.idsBefore(table, moment)).toArray();
      idsSeen.put(table.index, bySeed);
    }
    return bySeed[seedRow % moments.length];
  }

  /** The id below which a seed sees an owner's edges. */
  long edgeBound(State state, EdgeTable edges, String ownerType, int owner, int seedRow) {
    int seed = seedRow % moments.length;
    return seedRow != NO_SEED && ownNodes[seed] == owner && ownerType.equals(ownType)
        ? requireNonNull(ownVersions[seed]).added(edges.index)
        : idsSeenBy(state, edges, seedRow);
  }

  /** The ids that commits have given out. Those that were brought follow. */
  long committed(Table table) {
    return (table instanceof NodeTable ? nodes : version).added(table.index);
  }

  /** Of nodes it counts the deleted ones too, since they keep their ids. */
  long count(Table table) {
    Section more = brought(table);
    return committed(table)
        - (table instanceof NodeTable ? 0 : version.removed(table.index))
        + (more == null ? 0 : more.added);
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
    int id = table.find(key, table.keys < 0 ? count(table) : committed(table), version.commit());
    return id >= 0 ? id : broughtKeys.getOrDefault(table.index, Map.of()).getOrDefault(key, -1);
  }

  ColumnReader reader(Table table, String column) {
    return new ColumnReader(table, column, brought(table), committed(table), true);
  }

  /** A reader of times, if the table has the column. */
  @Nullable ColumnReader times(Table table, @Nullable String column) {
    return column != null && table.has(column) && !lacks(table, column)
        ? reader(table, column)
        : null;
  }

  /** Whether a column is one that was added after its version. */
  boolean lacks(Table table, @Nullable String column) {
    return column != null && table.has(column) && table.column(column).since > version.commit();
  }
}
