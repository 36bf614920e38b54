package io.graphflux.spark.internal;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.table.TextSpill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Turns packed rows into columns, which lie in scratch files. */
final class Unpacker {
  private final Scratch scratch;
  private final List<ColumnType> types;
  private final int[] sizes;
  private final List<Spill> numbers;
  private final List<TextSpill> texts;

  Unpacker(Scratch scratch, Collection<ColumnType> types) {
    this.scratch = scratch;
    this.types = List.copyOf(types);
    sizes = types.stream().mapToInt(ColumnType::rowBytes).toArray();
    numbers = types.stream().map(type -> new Spill(scratch)).toList();
    texts = types.stream().map(type -> new TextSpill(scratch)).toList();
  }

  void add(byte[] row) {
    byte[][] cells = Packer.unpack(row, sizes);
    for (int i = 0; i < cells.length; i++) {
      if (sizes[i] == 0) {
        texts.get(i).add(new String(cells[i], StandardCharsets.UTF_8));
      } else {
        numbers.get(i).addBytes(cells[i]);
      }
    }
  }

  Iterator<Column> finish() {
    return IntStream.range(0, sizes.length)
        .mapToObj(
            i ->
                sizes[i] == 0
                    ? texts.get(i).finish().toColumn()
                    : scratch.column(types.get(i), numbers.get(i).finish(sizes[i])))
        .toList()
        .iterator();
  }
}
