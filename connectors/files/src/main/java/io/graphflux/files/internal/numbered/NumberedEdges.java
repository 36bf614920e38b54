package io.graphflux.files.internal.numbered;

import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import java.util.Map;

/** Edges between numbered nodes, as they arrive. */
public final class NumberedEdges {
  private static final ColumnType ID = ColumnType.of(ElementType.INT32);

  private final Scratch scratch;
  private final Spill sources;
  private final Spill destinations;

  public NumberedEdges(Scratch scratch) {
    this.scratch = scratch;
    sources = new Spill(scratch);
    destinations = new Spill(scratch);
  }

  public void add(long source, long destination) {
    sources.addInt((int) source);
    destinations.addInt((int) destination);
  }

  public long count() {
    return sources.byteSize() / Integer.BYTES;
  }

  public EdgeTable finish() {
    return new EdgeTable(
        scratch.column(ID, sources.finish(Integer.BYTES)),
        scratch.column(ID, destinations.finish(Integer.BYTES)),
        Map.of());
  }
}
