package io.graphflux.graph.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from key to node id that can be mapped from a file. Each int32 slot is 0, or a
 * node's id plus one. A key starts at its hash modulo the number of slots, and probes forward.
 */
public record KeyIndex(Column keys, Rows slots) {
  private static final long FNV_OFFSET = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;
  private static final int PROBES_TO_TOUCH = 4;

  /** Indexes a column of distinct keys. */
  public static KeyIndex build(Column keys, Space space) {
    return build(keys, null, space);
  }

  /** Likewise, without the nodes whose ids {@code leftOut} lists. */
  public static KeyIndex build(Column keys, @Nullable Column leftOut, Space space) {
    BitSet skipped = setOf(leftOut);
    ElementType element = keys.type().element();
    if (element.isFloatingPoint() || keys.type().width() != 1) {
      throw new IllegalArgumentException("Keys are text or integers, not " + keys.type() + ".");
    }
    KeyIndex index =
        new KeyIndex(keys, Rows.allocate(space, slotsFor(keys.length()), Integer.BYTES));
    // A byte of each key's hash spares nearly all reads of the keys that it collides with.
    byte[] marks = new byte[(int) keys.length()];
    for (int id = skipped.nextClearBit(0); id < keys.length(); id = skipped.nextClearBit(id + 1)) {
      byte[] key = index.keyOf(id);
      long hash = hash(key);
      byte mark = (byte) (hash >>> (Long.SIZE - Byte.SIZE));
      marks[id] = mark;
      long slot = index.slotOf(hash, other -> marks[other] == mark && index.isKeyOf(other, key));
      if (index.idAt(slot) >= 0) {
        throw new IllegalArgumentException(
            "Nodes "
                + index.idAt(slot)
                + " and "
                + id
                + " both have the key "
                + Messages.quote(new String(key, UTF_8))
                + ".");
      }
      index.slots.putInteger(slot, id + 1L);
    }
    return index;
  }

  private static BitSet setOf(@Nullable Column ids) {
    BitSet set = new BitSet();
    for (long row = 0; ids != null && row < ids.length(); row++) {
      set.set((int) ids.rows().integer(row));
    }
    return set;
  }

  /** A power of two, of which at most half is filled. */
  public static long slotsFor(long keyCount) {
    return Long.highestOneBit(Math.max(1, 2 * keyCount - 1)) << 1;
  }

  /** The id of a key, or -1. An integer key is found by its decimal digits. */
  public int find(String key) {
    return idAt(slotOf(key.getBytes(UTF_8)));
  }

  /**
   * Reads what finding these keys will read, a probe of all at a time, so that the cache misses
   * overlap. Gives a sum of no meaning, to keep the reads.
   */
  public long touch(List<String> wanted) {
    byte[][] open = new byte[wanted.size()][];
    long[] places = new long[open.length];
    long[] ids = new long[open.length];
    for (int i = 0; i < open.length; i++) {
      open[i] = wanted.get(i).getBytes(UTF_8);
      places[i] = hash(open[i]) & (slots.count() - 1);
    }
    long sum = 0;
    for (int probe = 0, count = open.length; count > 0 && probe < PROBES_TO_TOUCH; probe++) {
      slots.readIntegers(places, count, ids, 0);
      int filled = 0;
      for (int i = 0; i < count; i++) {
        if (ids[i] > 0 && ids[i] <= keys.length()) {
          open[filled] = open[i];
          places[filled] = places[i];
          ids[filled++] = ids[i] - 1;
        }
      }
      sum += keys.values() instanceof Texts texts ? texts.touch(ids, filled) : 0;
      count = 0;
      for (int i = 0; i < filled; i++) {
        if (!isKeyOf((int) ids[i], open[i])) {
          open[count] = open[i];
          places[count++] = (places[i] + 1) & (slots.count() - 1);
        }
      }
    }
    return sum;
  }

  /** Whether every key that was not left out is found, and no slot holds anything else. */
  public boolean isWhole(@Nullable Column leftOut) {
    BitSet skipped = setOf(leftOut);
    return LongStream.range(0, slots.count()).filter(slot -> idAt(slot) >= 0).count()
            == keys.length() - skipped.cardinality()
        && IntStream.range(0, (int) keys.length())
            .allMatch(id -> skipped.get(id) || idAt(slotOf(keyOf(id))) == id);
  }

  /** The slot that holds a key, or the empty one where it would go. */
  private long slotOf(byte[] key) {
    return slotOf(hash(key), id -> isKeyOf(id, key));
  }

  private long slotOf(long start, IntPredicate hasKey) {
    for (long probe = 0; probe < slots.count(); probe++) {
      long slot = (start + probe) & (slots.count() - 1);
      int id = idAt(slot);
      if (id < 0 || hasKey.test(id)) {
        return slot;
      }
    }
    throw damaged();
  }

  private int idAt(long slot) {
    long entry = slots.integer(slot);
    if (entry < 0 || entry > keys.length()) {
      throw damaged();
    }
    return (int) entry - 1;
  }

  private boolean isKeyOf(int id, byte[] key) {
    return keys.values() instanceof Texts texts
        ? texts.matches(id, key)
        : Arrays.equals(keyOf(id), key);
  }

  private byte[] keyOf(int id) {
    return keys.values() instanceof Texts texts
        ? texts.row(id).toByteArray()
        : Long.toString(Elements.integers(keys).applyAsLong(id)).getBytes(UTF_8);
  }

  public static long hash(byte[] key) {
    long hash = FNV_OFFSET;
    for (byte b : key) {
      hash = (hash ^ Byte.toUnsignedLong(b)) * FNV_PRIME;
    }
    return Mix.scramble(hash);
  }

  private static GraphFluxException damaged() {
    return new GraphFluxException("The index of keys is damaged. Import the graph again.");
  }
}
