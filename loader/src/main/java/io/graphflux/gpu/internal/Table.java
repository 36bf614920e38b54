package io.graphflux.gpu.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleField;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/**
 * A GPU's cache of one node column: some or all of its rows, in the order of their ids. A table of
 * all rows has only the first part.
 *
 * <pre>
 * | rows | for each 32 nodes: a bit for each that is held, and how many earlier ones are, as two int32
 * </pre>
 */
final class Table extends SharedDeviceMemory {
  private static final int PRESENCE_BYTES = 2 * Integer.BYTES;

  private final Gpu gpu;
  private final SampleField field;
  private final HeldRows.Entry entry;
  private final int size;
  private final long address;

  private Table(Gpu gpu, SampleField field, HeldRows.Entry entry, long address) {
    this.gpu = gpu;
    this.field = field;
    this.entry = entry;
    this.address = address;
    size = entry.size();
  }

  /** An empty table for these rows, or none if the device is out of memory. */
  static Optional<Table> allocate(Gpu gpu, SampleField field, HeldRows.Entry entry) {
    return gpu.tryAllocate(bytes(field, entry)).stream()
        .mapToObj(address -> new Table(gpu, field, entry, address))
        .findFirst();
  }

  /** At most, what a table of only some of so many nodes takes beside its rows. */
  static long overhead(long nodes) {
    return (groups(nodes) + 1) * PRESENCE_BYTES;
  }

  static long bytes(SampleField field, HeldRows.Entry entry) {
    return entry.size() * (long) field.type().rowBytes()
        + (entry.rows() == null ? 0 : overhead(entry.count()));
  }

  private static long groups(long nodes) {
    return (nodes + Integer.SIZE - 1) / Integer.SIZE;
  }

  SampleField field() {
    return field;
  }

  HeldRows.Entry entry() {
    return entry;
  }

  @Override
  long bytes() {
    return bytes(field, entry);
  }

  int rowBytes() {
    return field.type().rowBytes();
  }

  long rows() {
    return address;
  }

  /** The address of the second part, or 0. */
  long presence() {
    long rowsEnd = address + (long) size * rowBytes();
    return entry.rows() == null ? 0 : (rowsEnd + PRESENCE_BYTES - 1) & -PRESENCE_BYTES;
  }

  /** Reads its rows from a source, on a stream of its own. It stops if the table is closed. */
  void fill(FeatureSource source) throws InterruptedException {
    int most = FeatureRequest.rowsAtOnce(field.type());
    long stream = gpu.newStream();
    try (BlockPool pool = new BlockPool(Region.LARGEST, () -> {});
        Block staging = requireNonNull(pool.tryReserve((long) Math.min(most, size) * rowBytes()))) {
      gpu.lockPages(staging.lifetime());
      PrimitiveIterator.OfInt ids =
          (entry.rows() == null ? IntStream.range(0, entry.count()) : entry.rows().stream())
              .iterator();
      IntList some = new IntList();
      for (long done = 0; ids.hasNext() && lifetime().isOpen(); done += some.size()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        some.resize(0);
        while (ids.hasNext() && some.size() < most) {
          some.add(ids.nextInt());
        }
        FeatureRequest request =
            new FeatureRequest(
                ColumnRows.ofNodes(field.owner(), field.name(), some),
                field.type(),
                staging.region());
        source.read(request);
        write(request.target(), address + done * rowBytes(), stream);
      }
      if (entry.rows() != null) {
        write(presenceOf(entry.rows()), presence(), stream);
      }
    } finally {
      gpu.call("cuStreamDestroy_v2", stream);
    }
  }

  private void write(Region from, long to, long stream) {
    if (lifetime().tryPin()) {
      try {
        gpu.copy(from, to, stream);
        gpu.call("cuStreamSynchronize", stream);

      } finally {
        lifetime().unpin();
      }
    }
  }

  private Region presenceOf(BitSet held) {
    int groups = (int) groups(entry.count());
    long[] words = Arrays.copyOf(held.toLongArray(), (groups + 1) / 2);
    Region presence = Space.COLLECTED.allocate((long) groups * PRESENCE_BYTES);
    for (int group = 0, before = 0; group < groups; group++) {
      int bits = (int) (words[group / 2] >>> (group % 2 * Integer.SIZE));
      presence.putInt((long) group * PRESENCE_BYTES, bits);
      presence.putInt((long) group * PRESENCE_BYTES + Integer.BYTES, before);
      before += Integer.bitCount(bits);
    }
    return presence;
  }

  @Override
  void free() {
    gpu.releaseLater(
        () -> {
          gpu.call("cuStreamSynchronize", gpu.stream);
          gpu.call("cuMemFree_v2", address);
        });
  }

  @Override
  public String toString() {
    return (entry.rows() == null ? "all" : Math.round(100.0 * size / entry.count()) + "%")
        + " of "
        + Messages.quote(field.name())
        + (field.owner().equals(Graph.DEFAULT_TYPE)
            ? ""
            : " of " + Messages.printable(field.owner()));
  }
}
