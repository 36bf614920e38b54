package io.graphflux.sample.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.ColumnRef;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.RowIds;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sizes a sample from the contents of its fields, reserves its block once, and fills it. */
final class SampleWriter {
  /** One field's rows, and how to write them into its buffers. */
  record Content(long rows, long textBytes, Consumer<List<Region>> write) {
    /** Lists of numbers, one after the other. */
    static Content of(int width, RowIds... lists) {
      return new Content(
          Arrays.stream(lists).mapToLong(RowIds::size).sum(),
          0,
          buffers -> {
            long offset = 0;
            for (RowIds list : lists) {
              list.copyTo(buffers.get(0), offset);
              offset += (long) list.size() * width;
            }
          });
    }

    static Content gathered(Snapshot snapshot, ColumnRef column, RowIds rows) {
      return new Content(
          rows.size(),
          snapshot.textBytes(column, rows),
          buffers -> snapshot.gather(column, rows, buffers));
    }
  }

  private SampleWriter() {}

  /** The sample, or null if it got no block. */
  static @Nullable SampleBlock write(
      SampleSchema schema, Function<SampleField, Content> contentOf, Reservation reservation) {
    List<Content> contents = schema.fields().stream().map(contentOf).toList();
    SampleLayout layout =
        SampleLayout.of(
            schema,
            contents.stream().mapToLong(Content::rows).toArray(),
            contents.stream().mapToLong(Content::textBytes).toArray());
    long size = layout.size();
    if (size > Region.LARGEST) {
      throw new GraphFluxException(
          "A batch would take "
              + Messages.bytes(size)
              + ", and the limit is 2 GiB. Lower --batch-size or --fanout, or name fewer"
              + " --columns.");
    }
    Block block = reservation.reserve(size);
    if (block == null || !block.lifetime().tryPin()) {
      return null;
    }
    try {
      layout.writeFrame(block.region());
      for (int i = 0; i < contents.size(); i++) {
        contents.get(i).write().accept(layout.buffers(block.region(), i));
      }

      return new SampleBlock(schema, layout, block.region(), block.lifetime());
    } finally {
      block.lifetime().unpin();
    }
  }
}
