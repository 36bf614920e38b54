package io.graphflux.live.internal.event;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Serialises a small frame into a log record: its row count, and each column's name, type as JSON,
 * and values.
 */
public final class FrameBytes {
  private FrameBytes() {}

  public static void write(Frame frame, ByteWriter out) {
    out.putLong(frame.length()).putInt(frame.columns().size());
    frame
        .columns()
        .forEach(
            (name, column) -> {
              GrowingRows rows = new GrowingRows(column.type());
              column.lifetime().pin();
              try {
                LongStream.range(0, frame.length())
                    .forEach(row -> rows.add(column.values().row(row).toByteArray()));
              } finally {
                column.lifetime().unpin();
              }
              rows.write(out.putText(name).putText(ColumnTypeJson.write(column.type()).toString()));
            });
  }

  public static Frame read(ByteReader in) {
    long length = in.getLong();
    Map<String, Column> columns = new LinkedHashMap<>();
    for (int left = in.count(Integer.BYTES); left > 0; left--) {
      String name = in.text();
      ColumnType type = ColumnTypeJson.read(Json.parse(in.bytes()));
      columns.put(name, GrowingRows.read(type, in).toColumn());
    }
    return Frame.of(length, columns);
  }
}
