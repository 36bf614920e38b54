package io.graphflux.shard.internal;

import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.frame.Column;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The five requests that a shard answers: how each is written, and what it does. {@code
 * transport/PROTOCOL.md} has their bytes.
 */
final class ShardRequests {
  private static final int DRAW = 1;
  private static final int TEST = 2;
  private static final int ROWS = 3;
  private static final int KEYS = 4;
  private static final int COUNT = 5;
  private static final List<Hop.Method> METHODS =
      List.of(
          Hop.Method.WITHOUT_REPLACEMENT,
          Hop.Method.WITH_REPLACEMENT,
          Hop.Method.LABOR,
          Hop.Method.MOST_RECENT,
          Hop.Method.COUNT);

  /** The method after those: LABOR, whose number of candidates follows. */
  private static final int AMONG_CANDIDATES = 5;

  /** A draw for a frontier that is all of its arrays. */
  record Draw(EdgeView view, Hop hop, Frontier frontier) {}

  /** The same rows of some columns. */
  record Read(int[] rows, List<ShardLayout.Place> columns) {}

  private ShardRequests() {}

  static ByteWriter draw(List<Draw> draws) {
    ByteWriter out = newMessage().putInt(DRAW);
    return out.putList(
        draws,
        draw -> {
          Frontier frontier = draw.frontier;
          putHop(putView(out, draw.view), draw.hop);
          out.putInts(frontier.nodeIds())
              .putOptional(frontier.seedRows(), out::putInts)
              .putOptional(
                  frontier.spans(),
                  spans -> out.putLongs(spans.earliest()).putLongs(spans.latest()));
          Exclusions excluded = frontier.excluded();
          out.putLongs(excluded.forAll())
              .putList(
                  excluded.bySeed(),
                  pairs -> out.putInts(pairs.owners()).putInts(pairs.neighbors()))
              .putOptional(excluded.seedTimes(), out::putLongs);
        });
  }

  static ByteWriter test(EdgeView view, int[] owners, int[] neighbors, long[] latest) {
    return putView(newMessage().putInt(TEST), view)
        .putInts(owners)
        .putInts(neighbors)
        .putLongs(latest);
  }

  static ByteWriter rows(List<Read> reads) {
    ByteWriter out = newMessage().putInt(ROWS);
    return out.putList(
        reads,
        read ->
            out.putInts(read.rows)
                .putList(
                    read.columns,
                    place ->
                        out.putText(place.store()).putText(place.type()).putText(place.column())));
  }

  static ByteWriter keys(String type, List<String> keys) {
    ByteWriter out = newMessage().putInt(KEYS).putText(type);
    return out.putList(keys, out::putText);
  }

  static ByteWriter count(ShardLayout.Place place, long least, long most) {
    return newMessage()
        .putInt(COUNT)
        .putText(place.store())
        .putText(place.type())
        .putText(place.column())
        .putLong(least)
        .putLong(most);
  }

  static @Nullable Block answer(Shard shard, byte[] request, Reservation reservation) {
    ByteReader in = new ByteReader(ByteBuffer.wrap(request));
    try {
      return switch (in.getInt()) {
        case DRAW -> copy(answerDraws(shard, in), reservation);
        case TEST -> copy(answerTest(shard, in), reservation);
        case ROWS -> answerRows(shard, in, reservation);
        case KEYS -> copy(answerKeys(shard, in), reservation);
        case COUNT -> copy(answerCount(shard, in), reservation);
        default ->
            throw new IllegalArgumentException(
                "A shard knows no such request. Run the same release on every worker.");
      };
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException(
          "The request to a shard is cut short, or has a number out of range.", e);
    }
  }

  private static ByteWriter answerDraws(Shard shard, ByteReader in) {
    ByteWriter out = newMessage();
    for (Draw draw : in.list(() -> readDraw(in))) {
      Draws drawn = shard.edges(draw.view).draw(draw.hop, draw.frontier);
      out.putInts(drawn.counts().array(), drawn.counts().size())
          .putInts(drawn.neighbors().array(), drawn.neighbors().size())
          .putLongs(drawn.edgeIds().array(), drawn.edgeIds().size());
    }
    return out;
  }

  private static Draw readDraw(ByteReader in) {
    EdgeView view = readView(in);
    Hop hop = readHop(in);
    int[] owners = in.ints();
    return new Draw(
        view,
        hop,
        new Frontier(
            owners,
            in.optional(in::ints),
            0,
            owners.length,
            in.optional(() -> new Frontier.Spans(in.longs(), in.longs())),
            new Exclusions(
                in.longs(),
                in.list(() -> new Exclusions.Pairs(in.ints(), in.ints())),
                in.optional(in::longs))));
  }

  private static void putHop(ByteWriter out, Hop hop) {
    out.putInt(hop.fanout())
        .putInt(hop.candidates() > 0 ? AMONG_CANDIDATES : METHODS.indexOf(hop.method()))
        .putLong(hop.key())
        .putFlag(hop.edgeIds());
    if (hop.candidates() > 0) {
      out.putInt(hop.candidates());
    }
  }

  private static Hop readHop(ByteReader in) {
    int fanout = in.getInt();
    int method = in.getInt();
    return method == AMONG_CANDIDATES
        ? new Hop(fanout, Hop.Method.LABOR, in.getLong(), in.flag(), in.getInt())
        : new Hop(fanout, METHODS.get(method), in.getLong(), in.flag());
  }

  private static ByteWriter answerTest(Shard shard, ByteReader in) {
    boolean[] found = shard.edges(readView(in)).test(in.ints(), in.ints(), in.longs());
    return newMessage()
        .putInts(IntStream.range(0, found.length).map(i -> found[i] ? 1 : 0).toArray());
  }

  private static ByteWriter answerCount(Shard shard, ByteReader in) {
    Column column = shard.column(new ShardLayout.Place(in.text(), in.text(), in.text()));
    if (!Elements.holdsTimes(column.type())) {
      throw new IllegalArgumentException("A count needs a column of single integers.");
    }
    return newMessage().putLong(Elements.countBetween(column, in.getLong(), in.getLong()));
  }

  private static ByteWriter answerKeys(Shard shard, ByteReader in) {
    String type = in.text();
    return newMessage()
        .putInts(in.list(in::text).stream().mapToInt(key -> shard.find(type, key)).toArray());
  }

  /** Each column's Arrow buffers, one after the other, gathered straight into the answer. */
  private static @Nullable Block answerRows(Shard shard, ByteReader in, Reservation reservation) {
    record Piece(Values values, IntList rows, List<Long> sizes) {}
    List<Piece> pieces = new ArrayList<>();
    for (Read read :
        in.list(
            () ->
                new Read(
                    in.ints(),
                    in.list(() -> new ShardLayout.Place(in.text(), in.text(), in.text()))))) {
      IntList rows = new IntList(read.rows);
      for (ShardLayout.Place place : read.columns) {
        Values values = shard.column(place).values();
        pieces.add(
            new Piece(
                values,
                rows,
                values instanceof Rows numbers
                    ? List.of((long) rows.size() * numbers.width())
                    : List.of(Texts.offsetBytes(rows.size()), values.textBytes(rows))));
      }
    }
    return fill(
        pieces.stream().flatMap(piece -> piece.sizes.stream()).mapToLong(Long::longValue).sum(),
        reservation,
        answer -> {
          long at = 0;
          for (Piece piece : pieces) {
            List<Region> buffers = new ArrayList<>();
            for (long size : piece.sizes) {
              buffers.add(answer.slice(at, size));
              at += size;
            }
            piece.values.gather(piece.rows, buffers);
          }
        });
  }

  private static @Nullable Block copy(ByteWriter answer, Reservation reservation) {
    byte[] bytes = answer.toBytes();
    return fill(bytes.length, reservation, region -> region.put(0, bytes));
  }

  private static @Nullable Block fill(long size, Reservation reservation, Consumer<Region> write) {
    if (size > Region.LARGEST) {
      throw new PlanLimitException(
          "A batch would take more than 2 GiB. Lower "
              + Setting.BATCH_SIZE
              + " or "
              + Setting.FANOUT
              + ", or name fewer "
              + Setting.COLUMNS
              + ".");
    }
    Block block = reservation.reserve(size);
    if (block == null || !block.lifetime().tryPin()) {
      return null;
    }
    try {
      write.accept(block.region());
      return block;
    } finally {
      block.lifetime().unpin();
    }
  }

  private static ByteWriter newMessage() {
    return new ByteWriter(
        NodeSet.MOST_NODES,
        () ->
            new PlanLimitException(
                "A call to a shard would take more than 2 GiB. Lower "
                    + Setting.BATCH_SIZE
                    + " or "
                    + Setting.FANOUT
                    + "."));
  }

  private static ByteWriter putView(ByteWriter out, EdgeView view) {
    return out.putText(view.relation().toString())
        .putFlag(view.outward())
        .putOptional(view.splits(), splits -> out.putList(splits, out::putText))
        .putOptional(view.time(), out::putText)
        .putLong(view.latest())
        .putFlag(view.byTime())
        .putFlag(view.hidesUndated())
        .putOptional(view.weight(), out::putText);
  }

  private static EdgeView readView(ByteReader in) {
    EdgeView view =
        new EdgeView(
            Relation.parse(in.text()),
            in.flag(),
            in.optional(() -> in.list(in::text)),
            in.optional(in::text),
            in.getLong(),
            in.flag(),
            in.flag(),
            in.optional(in::text));
    if (view.byTime() && view.time() == null) {
      throw new IllegalArgumentException("A draw by time needs a column of times.");
    }
    return view;
  }
}
