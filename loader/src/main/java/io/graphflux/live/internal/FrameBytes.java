package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.internal.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A small frame as part of a record: its rows, and each column's name, type as JSON, and values.
 */
public final class FrameBytes {
  private FrameBytes() {}

  public static byte[] write(Frame frame) {
    Bytes out = new Bytes().putLong(frame.length()).putInt(frame.columns().size());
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
    return out.toArray();
  }

  /** Throws {@link IllegalArgumentException} at anything that {@link #write} did not give. */
  public static Frame read(byte[] bytes) {
    return Bytes.read(
        bytes,
        in -> {
          long length = in.getLong();
          Map<String, Column> columns = new LinkedHashMap<>();
          for (int left = Bytes.count(in, Integer.BYTES); left > 0; left--) {
            String name = Bytes.text(in);
            ColumnType type = ColumnTypeJson.read(Json.parse(Bytes.bytes(in)));
            columns.put(name, GrowingRows.read(type, in).toColumn());
          }
          return Frame.of(length, columns);
        });
  }
}
