package io.graphflux.sample.internal.program;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.GroupOffsets;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Lays out the edges that a plan sees as the arrays that a GPU reads. It keeps no copy: each piece
 * is computed when it is uploaded.
 *
 * <pre>
 * for each relation: | int64 offsets | int32 neighbours | e_id, by entry | a column, by entry | ...
 * </pre>
 *
 * <p>A sparse relation has in place of offsets the complement of its entry count, and then each
 * entry's owner in the high half of an int64.
 */
final class GraphImage {
  private static final int PIECE_BYTES = 16 << 20;

  private final Snapshot snapshot;
  private final Sha256 identity;
  private final List<Program.Piece> pieces = new ArrayList<>();
  private final List<Consumer<Region>> writers = new ArrayList<>();
  private long size;

  /** Where one relation's arrays lie. */
  record Adjacency(
      Program.Argument offsets,
      Program.Argument neighbors,
      Map<SampleField, Program.Argument> columns,
      long entries,
      int largestDegree) {
    /** That of a relation which is never drawn. */
    static final Adjacency NONE =
        new Adjacency(Program.Argument.number(0), Program.Argument.number(0), Map.of(), 0, 0);
  }

  private interface RowWriter {
    void write(long first, int count, Region into);
  }

  GraphImage(Snapshot snapshot) {
    this.snapshot = snapshot;
    identity = new Sha256().add(snapshot.info().version());
  }

  /** Adds a relation with these of a sample's fields. The caller pins the snapshot. */
  Adjacency add(FollowedRelation followed, int owners, List<SampleField> fields) {
    EdgeReader edges = new EdgeReader(followed.edges(), owners);
    identity.add(followed.view().toString());
    Program.Argument offsets =
        GroupOffsets.areSparse(edges.entries(), owners)
            ? addArray(
                edges.entries() + 1,
                Long.BYTES,
                (first, count, into) -> writeOwners(edges, first, count, into))
            : addArray(
                owners + 1L,
                Long.BYTES,
                (first, count, into) -> edges.offsets(first, count).copyTo(into, 0));
    Program.Argument neighbors =
        addArray(
            edges.entries(),
            Integer.BYTES,
            (first, count, into) -> edges.neighbors(first, count).copyTo(into, 0));
    Map<SampleField, Program.Argument> columns = new HashMap<>();
    for (SampleField field : fields) {
      identity.add(field.name());
      RowWriter rows =
          (first, count, into) ->
              gather(followed.view().relation(), field, edges.edgeIds(first, count), into);
      columns.put(field, addArray(edges.entries(), field.type().rowBytes(), rows));
    }
    return new Adjacency(offsets, neighbors, columns, edges.entries(), edges.largestDegree());
  }

  private static void writeOwners(EdgeReader edges, long first, int count, Region into) {
    if (first == 0) {
      into.putLong(0, ~edges.entries());
      edges.owners(0, count - 1).copyTo(into, Long.BYTES);
    } else {
      edges.owners(first - 1, count).copyTo(into, 0);
    }
  }

  private void gather(Relation relation, SampleField field, LongList edgeIds, Region into) {
    if (field.name().equals(Names.EDGE_ID)) {
      edgeIds.copyTo(into, 0);
    } else {
      ColumnRef column = new ColumnRef(new Part.Edges(relation), field.name());
      snapshot.read(
          new FeatureRequest(new ColumnRows(column, edgeIds, place -> 0), field.type(), into));
    }
  }

  private Program.Argument addArray(long rows, int rowBytes, RowWriter writer) {
    long start = size;
    int most = Math.max(1, PIECE_BYTES / Math.max(Long.BYTES, rowBytes));
    for (long row = 0; row < rows; row += most) {
      long first = row;
      int count = (int) Math.min(most, rows - row);
      pieces.add(new Program.Piece(start + first * rowBytes, count * rowBytes));
      writers.add(into -> writer.write(first, count, into));
    }
    size = Program.aligned(start + rows * rowBytes);
    return Program.Argument.inGraph(start);
  }

  /** To be called once, when all relations are added. */
  String finish() {
    return identity.finish();
  }

  long size() {
    return size;
  }

  List<Program.Piece> pieces() {
    return List.copyOf(pieces);
  }

  void write(int piece, Region into) {
    snapshot.lifetime().run(FileCheck.READ, () -> writers.get(piece).accept(into));
  }
}
