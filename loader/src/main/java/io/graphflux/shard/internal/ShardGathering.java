package io.graphflux.shard.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.ByteWriter;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Fetches rows of any columns with one request to each shard, when the first of them is needed. */
final class ShardGathering implements AutoCloseable {
  private final ShardLayout layout;
  private final ShardCalls exchanges;
  private final List<Source> sources;

  /** Columns that follow each other and have the very same list of rows send it once. */
  private final List<Group> groups = new ArrayList<>();

  private final List<Piece> pieces = new ArrayList<>();
  private ShardCalls.@Nullable Round round;

  record Source(ShardLayout.Place place, ColumnType type, RowIds rows) {
    boolean isText() {
      return type.element() == ElementType.TEXT;
    }
  }

  private record Group(RowIds rows, RowsByShard dealt, List<ShardLayout.Place> columns) {}

  /** A column's rows as each shard gave them. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Piece(RowsByShard dealt, Values[] byShard) {}

  ShardGathering(ShardLayout layout, ShardCalls exchanges, List<Source> sources) {
    this.layout = layout;
    this.exchanges = exchanges;
    this.sources = sources;
  }

  /** The i-th column, which has single integers. */
  long[] integers(int i) {
    Piece piece = fetched(i);
    long[] all = new long[piece.dealt.shards.length];
    for (int shard = 0; shard < piece.byShard.length; shard++) {
      int[] places = piece.dealt.placesIn(shard);
      if (places.length > 0) {
        LongUnaryOperator values =
            Elements.integers(
                new Column(sources.get(i).type, piece.byShard[shard], Lifetime.COLLECTED, null));
        for (int row = 0; row < places.length; row++) {
          all[places[row]] = values.applyAsLong(row);
        }
      }
    }
    return all;
  }

  @Override
  public void close() {
    if (round != null) {
      round.close();
    }
  }

  /** A copy of the i-th column, which has text. */
  Texts texts(int i) {
    Piece piece = fetched(i);
    Region offsets = Space.COLLECTED.allocate(Texts.offsetBytes(piece.dealt.shards.length));
    Region bytes =
        Space.COLLECTED.allocate(
            Arrays.stream(piece.byShard)
                .filter(Objects::nonNull)
                .mapToLong(texts -> texts.buffers(0).get(1).size())
                .sum());
    int[] next = new int[piece.byShard.length];
    int end = 0;

    for (int place = 0; place < piece.dealt.shards.length; place++) {
      int shard = piece.dealt.shards[place];
      Region text = piece.byShard[shard].row(next[shard]++);
      bytes.put(end, text, 0, text.size());
      end += (int) text.size();
      offsets.putInt((place + 1L) * Integer.BYTES, end);
    }
    return Texts.of(offsets, bytes, piece.dealt.shards.length);
  }

  Piece fetched(int i) {
    if (round == null) {
      sources.forEach(this::group);
      Map<Integer, ByteWriter> requests = new TreeMap<>();
      for (int shard : RowsByShard.shardsOf(layout, groups.stream().map(Group::dealt).toList())) {
        requests.put(
            shard,
            ShardRequests.rows(
                groups.stream()
                    .map(
                        group ->
                            new ShardRequests.Read(
                                group.dealt.take(shard, at -> layout.localRow(group.rows.get(at))),
                                group.columns))
                    .toList()));
      }
      ShardCalls.Round answers = exchanges.ask(requests);
      round = answers;
      requests.keySet().forEach(shard -> divide(shard, answers.answerOf(shard)));
    }
    return pieces.get(i);
  }

  private void group(Source source) {
    if (groups.isEmpty() || !groups.get(groups.size() - 1).rows.equals(source.rows)) {
      groups.add(
          new Group(
              source.rows,
              new RowsByShard(layout, source.rows.size(), source.rows::get),
              new ArrayList<>()));
    }
    Group group = groups.get(groups.size() - 1);
    group.columns.add(source.place);
    pieces.add(new Piece(group.dealt, new Values[layout.shardCount()]));
  }

  private void divide(int shard, Region answer) {
    long at = 0;
    try {
      for (int i = 0; i < sources.size(); i++) {
        int count = pieces.get(i).dealt.placesIn(shard).length;
        int width = sources.get(i).type.rowBytes();
        Values values;
        if (sources.get(i).isText()) {
          Region offsets = answer.slice(at, Texts.offsetBytes(count));
          values =
              Texts.of(
                  offsets,
                  answer.slice(at + offsets.size(), offsets.getInt((long) count * Integer.BYTES)),
                  count);
        } else {
          values = Rows.of(answer.slice(at, (long) count * width), count, width);
        }
        pieces.get(i).byShard[shard] = values;
        at += values.buffers(0).stream().mapToLong(Region::size).sum();
      }
    } catch (IndexOutOfBoundsException e) {
      throw RowsByShard.malformed(shard);
    }
    RowsByShard.expect(at == answer.size(), shard);
  }
}
