package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.ArrowValues;
import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.stream.Loader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrowSampleTest {
  private final Graph graph = Fixtures.everyType();
  private final Plan plan = Fixtures.withAllColumns(Plan.nodes().fanout(3, 2).batchSize(7), graph);

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void arrowsReaderReadsARunOfSamples(int fanout) throws IOException {
    List<SampleBlock> samples =
        Fixtures.batches(graph, plan.fanout(fanout, 2)).stream().map(Batch::sample).toList();
    SampleSchema schema = samples.get(0).schema();
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    stream.write(schema.message());
    samples.forEach(sample -> stream.writeBytes(sample.message().toByteArray()));
    stream.write(IpcFraming.endOfStream());

    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader =
            new ArrowStreamReader(new ByteArrayInputStream(stream.toByteArray()), allocator)) {
      for (SampleBlock sample : samples) {
        assertThat(reader.loadNextBatch()).isTrue();
        VectorSchemaRoot root = reader.getVectorSchemaRoot();
        assertThat(root.getRowCount()).isEqualTo(1);
        for (int i = 0; i < schema.fields().size(); i++) {
          SampleField field = schema.fields().get(i);
          Column column = sample.column(field.scope(), field.owner(), field.name());
          ListVector list = (ListVector) root.getVector(i);
          assertThat(list.getObject(0)).hasSize((int) column.length());
          assertThat(ArrowValues.of(list.getDataVector(), field.type().element()))
              .as(list.getName())
              .isEqualTo(ArrowValues.of(column));
        }
      }
      assertThat(reader.loadNextBatch()).isFalse();
    }
  }

  @Test
  void whatABlockHeldBeforeLeavesNoTraceInASample() {
    assertThat(sampleOver((byte) 0xff)).isEqualTo(sampleOver((byte) 0));
  }

  @Test
  void everyBufferIsAlignedInMemory() {
    List<Integer> misalignments = new ArrayList<>();
    try (Loader loader = Loader.of(graph, plan)) {
      loader.forEach(
          0,
          batch -> {
            SampleBlock sample = batch.sample();
            misalignments.add((int) (sample.message().size() % 64));
            misalignments.add(sample.schema().message().length % 64);
            for (SampleField field : sample.schema().fields()) {
              sample
                  .column(field.scope(), field.owner(), field.name())
                  .values()
                  .buffers(0)
                  .forEach(buffer -> misalignments.add(buffer.buffer().alignmentOffset(0, 64)));
            }
          });
    }
    assertThat(misalignments).containsOnly(0);
  }

  @Test
  void aSampleIsReadBackFromItsBytesAndRefusedIfCutShort() {
    SampleBlock sample = Fixtures.batches(graph, plan).get(1).sample();
    SampleSchema schema = SampleSchema.parse(sample.schema().message());
    Region message = sample.message();

    assertThat(schema.fields()).isEqualTo(sample.schema().fields());
    assertThat(SampleBlock.read(schema, message, Lifetime.COLLECTED).digest())
        .isEqualTo(sample.digest());
    for (long size : new long[] {0, 7, 64, message.size() - 64, message.size() - 1}) {
      assertThatThrownBy(() -> SampleBlock.read(schema, message.slice(0, size), Lifetime.COLLECTED))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void aChangedByteInASchemaIsRefusedOrHarmless() {
    byte[] message =
        Fixtures.batches(graph, plan.columns("x", "key")).get(0).sample().schema().message();
    int refused = 0;
    for (int at = 0; at < message.length; at++) {
      for (int flip : new int[] {0x01, 0x7f, 0x80}) {
        byte[] changed = message.clone();
        changed[at] ^= (byte) flip;
        try {
          SampleSchema.parse(changed);
        } catch (IllegalArgumentException e) {
          refused++;
        }
      }
    }
    assertThat(refused).isGreaterThan(message.length);
  }

  private byte[] sampleOver(byte filling) {
    Reservation used =
        size -> {
          byte[] old = new byte[(int) size];
          Arrays.fill(old, filling);
          Region region = Space.COLLECTED.allocate(size);
          region.put(0, old);
          return Block.collected(region);
        };
    return new Direct()
        .sample(Direct.check(plan, new GraphSnapshot(graph)), 0, 0, used)
        .message()
        .toByteArray();
  }
}
