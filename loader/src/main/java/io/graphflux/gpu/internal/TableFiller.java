package io.graphflux.gpu.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.HotRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.source.PooledRequester;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which feature rows a GPU caches for a loader, fills the tables, and checks one batch
 * against the CPU's. An instance is used once.
 */
final class TableFiller implements AutoCloseable {
  private static final int PRESAMPLES = 32;

  private final Gpu gpu;
  private final OptionalLong allowed;
  private final GraphFeatures features;
  private final BatchOrigin.Presamples presamples;
  private final BlockPool pool;

  /** Of which no row is wanted, so that a presample has only ids. */
  private final HeldRows everything;

  /** Its own until {@link #fill} returns them. */
  private final List<Table> tables = new ArrayList<>();

  private @Nullable HotRows hot;

  /** {@code hitShare} is that of a typical batch. */
  record Filled(List<Table> tables, double hitShare) {}

  TableFiller(Gpu gpu, BatchOrigin origin, GraphFeatures features) {
    this.gpu = gpu;
    this.features = features;
    allowed = origin.flow().deviceMemory();
    presamples = origin.presamples();
    pool = new BlockPool(origin.flow().memory(), () -> {});
    everything = HeldRows.idsOnly(features.graph());
  }

  /** The caller holds the lock for filling, and releases the tables. */
  Filled fill(Predicate<SampleField> wanted) throws InterruptedException {
    List<SampleField> columns =
        presample(
            0,
            everything,
            sample ->
                sample.heldFields().stream()
                    .filter(column -> count(column) > 0 && wanted.test(column))
                    .sorted(Comparator.comparingLong(this::wholeBytes))
                    .toList());
    while (!tryToHold(columns)) {
      releaseTables();
      gpu.awaitReleases();
    }
    double hitShare = tables.isEmpty() ? 0 : prove();
    Filled filled = new Filled(List.copyOf(tables), hitShare);
    tables.clear();
    return filled;
  }

  /**
   * The smallest columns whole, and the hottest rows of the rest. False if the device had less room
   * than was allowed.
   */
  private boolean tryToHold(List<SampleField> columns) throws InterruptedException {
    List<SampleField> rest = new ArrayList<>();
    for (SampleField column : columns) {
      gpu.tables
          .share(identityOf(column), Table.class)
          .ifPresentOrElse(tables::add, () -> rest.add(column));
    }
    long room = gpu.tables.room(allowed);
    if (room <= 0) {
      return true;
    }
    if (rest.stream().mapToLong(this::wholeBytes).sum() > room) {
      HotRows counts = hotRows(columns);
      rest.removeIf(column -> !counts.wasHit(refOf(column).part()));
    }
    while (!rest.isEmpty() && wholeBytes(rest.get(0)) <= room) {
      room -= wholeBytes(rest.get(0));
      if (!hold(rest.remove(0), null)) {
        return false;
      }
    }
    Map<ColumnRef, BitSet> chosen =
        rest.isEmpty()
            ? Map.of()
            : hotRows(columns)
                .choose(rest.stream().map(TableFiller::refOf).toList(), room, Table::overhead);
    for (SampleField column : rest) {
      if (chosen.containsKey(refOf(column)) && !hold(column, chosen.get(refOf(column)))) {
        return false;
      }
    }
    return true;
  }

  private boolean hold(SampleField column, @Nullable BitSet rows) throws InterruptedException {
    HeldRows.Entry entry =
        new HeldRows.Entry(
            column.owner(), column.name(), features.graph().version(), count(column), rows);
    Optional<Table> table = gpu.tables.add(identityOf(column), column, entry);
    if (table.isPresent()) {

      tables.add(table.get());
      table.get().fill(features);
    }
    return table.filter(filled -> filled.lifetime().isOpen()).isPresent();
  }

  private HotRows hotRows(List<SampleField> columns) {
    if (hot == null) {
      HotRows counts = new HotRows(features.graph());
      for (int index = 0; index < PRESAMPLES; index++) {
        presample(
            index,
            everything,
            sample -> {
              for (String type : columns.stream().map(SampleField::owner).distinct().toList()) {

                counts.count(new Part.Nodes(type), sample.nodeIds(type));
              }
              return counts;
            });
      }
      hot = counts;
    }
    return hot;
  }

  /** Completes one batch on the device and on the host, and gives its hit share. */
  private double prove() {
    CachedFeatures holding = new CachedFeatures(tables, features);
    return presample(
        0,
        CachedFeatures.rowsOf(tables),
        sample -> {
          DeviceSample onDevice = holding.upload(gpu, sample, field -> {});
          for (SampleField field : sample.heldFields()) {
            if (!onDevice
                .readBack(field)
                .chunk(0)
                .buffer()
                .equals(holding.onHost(sample, field).buffer())) {
              throw new GpuMismatchException(
                  "A batch that "
                      + gpu
                      + " completed from its tables differs from the CPU's. Pass "
                      + Setting.DEVICE_MEMORY.to("0")
                      + ". If you gave a feature source, check that its rows never change.");
            }
          }
          return onDevice.hitShareOfHeld();
        });
  }

  private <T> T presample(int index, HeldRows held, Function<SampleBlock, T> use) {

    try (PooledRequester order = new PooledRequester(pool, held, null)) {
      return use.apply(requireNonNull(presamples.sample(index, order).block()));
    }
  }

  private static ColumnRef refOf(SampleField column) {
    return new ColumnRef(new Part.Nodes(column.owner()), column.name());
  }

  private Object identityOf(SampleField column) {
    return features.identityOf(column.owner(), column.name());
  }

  private int count(SampleField column) {
    return (int) new Part.Nodes(column.owner()).info(features.graph()).count();
  }

  private long wholeBytes(SampleField column) {
    return (long) count(column) * column.type().rowBytes();
  }

  private void releaseTables() {

    tables.forEach(gpu.tables::release);
    tables.clear();
  }

  @Override
  public void close() {
    releaseTables();
    pool.close();
  }
}
