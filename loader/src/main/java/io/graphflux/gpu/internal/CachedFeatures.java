package io.graphflux.gpu.internal;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.FeatureSource;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import java.util.List;
import java.util.function.Consumer;

/**
 * A loader's cached feature tables, and the source that they were filled from. If a table is freed
 * while a sample still relies on it, that sample's rows are read from the source.
 */
record CachedFeatures(List<Table> tables, FeatureSource source) {
  static HeldRows rowsOf(List<Table> tables) {
    return tables.isEmpty()
        ? HeldRows.NONE
        : new HeldRows(tables.stream().map(Table::entry).toList());
  }

  /**
   * Starts to copy and complete a sample. {@code onHostRead} hears when the host reads a held
   * column.
   */
  DeviceSample upload(Gpu gpu, SampleBlock sample, Consumer<SampleField> onHostRead) {
    DeviceSample onDevice =
        DeviceSample.upload(gpu, sample, (target, field) -> complete(sample, target, field));
    sample.fetchHeldFrom(
        field -> {
          onHostRead.accept(field);
          return onDevice.readBack(field);
        });
    return onDevice;
  }

  private void complete(SampleBlock sample, DeviceSample target, SampleField field) {
    HeldRows.Entry entry = sample.schema().heldOf(field).orElseThrow();
    Table table =
        tables.stream().filter(each -> each.entry().equals(entry)).findFirst().orElseThrow();
    if (table.lifetime().tryPin()) {
      try {
        target.gather(field, table);
      } finally {
        table.lifetime().unpin();
      }
    } else {
      target.copy(field, onHost(sample, field));
    }
  }

  /** All rows of a held column, as the CPU completes it. */
  Region onHost(SampleBlock sample, SampleField field) {
    SampleBlock.Missed missed = sample.missed(field);
    long[] ids = sample.column(Scope.NODES, field.owner(), Names.NODE_ID).toLongArray();
    for (long row = 0; row < missed.rows().count(); row++) {
      // It may be newer than the source, and is written over below.
      ids[(int) missed.localIndices().integer(row)] = 0;
    }
    FeatureRequest request = FeatureRequest.of(field.owner(), field.name(), field.type(), ids);
    if (missed.rows().count() < ids.length) {
      source.read(request);
    }
    int width = field.type().rowBytes();
    for (long row = 0; row < missed.rows().count(); row++) {
      request
          .target()
          .put(missed.localIndices().integer(row) * width, missed.rows().row(row), 0, width);
    }
    return request.target();
  }
}
