package io.graphflux.graph.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A hash table from key to node id that can be mapped from a file. Each int32 slot is 0, or a
 * node's id plus one. A key starts at its hash modulo the number of slots, and probes forward.
 */
public record KeyIndex(Column keys, Rows slots) {
  private static final long FNV_OFFSET = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  /** Indexes a column of distinct keys. */
  public static KeyIndex build(Column keys, Space space) {
    ElementType element = keys.type().element();
    if (element.isFloatingPoint() || keys.type().width() != 1) {
      throw new IllegalArgumentException("Keys are text or integers, not " + keys.type() + ".");
    }
    KeyIndex index =
        new KeyIndex(keys, Rows.allocate(space, slotsFor(keys.length()), Integer.BYTES));
    for (int id = 0; id < keys.length(); id++) {
      byte[] key = index.keyOf(id);
      long slot = index.slotOf(key);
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

  /** A power of two, of which at most half is filled. */
  public static long slotsFor(long keyCount) {
    return Long.highestOneBit(Math.max(1, 2 * keyCount - 1)) << 1;
  }

  /** The id of a key, or -1. An integer key is found by its decimal digits. */
  public int find(String key) {
    return idAt(slotOf(key.getBytes(UTF_8)));
  }

  /** Whether every key is found, and no slot holds anything else. */
  public boolean isWhole() {
    return LongStream.range(0, slots.count()).filter(slot -> idAt(slot) >= 0).count()
            == keys.length()
        && IntStream.range(0, (int) keys.length()).allMatch(id -> idAt(slotOf(keyOf(id))) == id);
  }

  /** The slot that holds a key, or the empty one where it would go. */
  private long slotOf(byte[] key) {
    long start = hash(key);
    for (long probe = 0; probe < slots.count(); probe++) {
      long slot = (start + probe) & (slots.count() - 1);
      int id = idAt(slot);
      if (id < 0 || Arrays.equals(keyOf(id), key)) {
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

  private byte[] keyOf(int id) {
    return keys.values() instanceof Texts texts
        ? texts.row(id).toByteArray()
        : Long.toString(keys.getLong(id)).getBytes(UTF_8);
  }

  private static long hash(byte[] key) {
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
