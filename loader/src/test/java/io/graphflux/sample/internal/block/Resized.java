package io.graphflux.sample.internal.block;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.Column;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Texts;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** Copies of samples that are well-formed Arrow, with one field of another length. */
public final class Resized {
  private Resized() {}

  /** A row that is added is zero, or empty. */
  public static SampleBlock of(SampleBlock sample, SampleField changed, int rowsMore) {
    List<SampleField> fields = sample.schema().fields();
    List<Column> columns =
        fields.stream()
            .map(field -> sample.column(field.scope(), field.owner(), field.name()))
            .toList();
    long[] rows = columns.stream().mapToLong(Column::length).toArray();
    rows[fields.indexOf(changed)] += rowsMore;
    long[] textBytes =
        columns.stream()
            .mapToLong(
                column ->
                    column.values() instanceof Texts texts ? texts.buffers(0).get(1).size() : 0)
            .toArray();
    SampleLayout layout =
        SampleLayout.of(
            sample.schema(),
            IntStream.range(0, rows.length)
                .mapToObj(i -> new Content(rows[i], textBytes[i], buffers -> {}))
                .toList());
    Region message = Region.of(ByteBuffer.allocateDirect((int) layout.size()));
    layout.writeFrame(message);
    for (int field = 0; field < rows.length; field++) {
      List<Region> from = columns.get(field).values().buffers(0);
      List<Region> to = layout.buffers(message, field);
      for (int i = 0; i < to.size(); i++) {
        to.get(i).put(0, from.get(i), 0, Math.min(from.get(i).size(), to.get(i).size()));
      }
    }
    return SampleBlock.read(sample.schema(), message, Lifetime.COLLECTED);
  }
}
