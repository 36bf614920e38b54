package io.graphflux.files.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;

/** An append-only list of texts, which spills to scratch files. */
public final class TextSpill {
  private final Scratch scratch;
  private final Spill bytes;
  private final Spill ends;

  /** All that was added. */
  public record Cells(Scratch scratch, Rows bytes, Rows ends) {
    long count() {
      return ends.count() - 1;
    }

    String text(long row) {
      return new String(utf8(row), UTF_8);
    }

    public Column toColumn() {
      return scratch.column(
          ColumnType.of(ElementType.TEXT), Texts.build(scratch, count(), this::utf8));
    }

    private byte[] utf8(long row) {
      long from = ends.integer(row);
      byte[] text = new byte[(int) (ends.integer(row + 1) - from)];
      for (int i = 0; i < text.length; i++) {
        text[i] = bytes.chunkOf(from + i).getByte(bytes.offsetOf(from + i));
      }
      return text;
    }
  }

  public TextSpill(Scratch scratch) {
    this.scratch = scratch;
    bytes = new Spill(scratch);
    ends = new Spill(scratch);
    ends.addLong(0);
  }

  public void add(String text) {
    bytes.addBytes(text.getBytes(UTF_8));
    ends.addLong(bytes.byteSize());
  }

  public Cells finish() {
    return new Cells(scratch, bytes.finish(1), ends.finish(Long.BYTES));
  }
}
