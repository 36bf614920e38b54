package io.graphflux.stream.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.offline.internal.EpochManifest;
import io.graphflux.offline.internal.SampleFile;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
  private final Graph graph = RandomGraphs.communities(50, 4, 2, 3, 1);
  private final Plan plan = Plan.nodes("all").fanout(2).batchSize(10).shuffle(3);

  @TempDir Path folder;

  private void write(Graph from, Plan of, long epoch, int files) throws IOException {
    Path target = Files.createDirectories(folder.resolve(EpochManifest.folderName(epoch)));
    try (Loader loader = Loader.of(from, of)) {
      List<Batch> batches = loader.map(epoch, Batch::copy).collectList().block();
      List<SampleFile.Receipt> receipts = new ArrayList<>();
      for (int file = 0; file < files; file++) {
        try (OutputStream out =
            Files.newOutputStream(target.resolve(EpochManifest.fileName(file)))) {
          SampleFile.Writer writer = new SampleFile.Writer(out, loader.schema());
          for (int number = file; number < batches.size(); number += files) {
            writer.add(batches.get(number).sample());
          }
          receipts.add(writer.finish());
        }
      }
      Files.write(
          target.resolve(EpochManifest.NAME),
          new EpochManifest(
                  epoch,
                  of,
                  loader.position(0, 0).identity(),
                  batches.size(),
                  loader.graph(),
                  loader.schema(),
                  loader.notices(),
                  receipts)
              .toBytes());
    }
  }

  private static List<String> stream(SampleSource source, Plan plan, Flow flow, long end) {
    List<String> seen = new ArrayList<>();
    try (Loader loader = Loader.of(source, plan, flow)) {
      loader.forEach(0, end, batch -> seen.add(batch.digest() + batch.position().toJson()));
    }
    return seen;
  }

  private List<String> read(long end) {
    return stream(SampleSource.ofFiles(folder), plan, Flow.defaults().threads(1), end);
  }

  @Test
  void filesGiveTheGraphsBatchesAndPositions() throws IOException {
    Graph typed = Fixtures.everyType();
    Plan all = Fixtures.withAllColumns(Plan.nodes().fanout(3, 2).batchSize(7), typed);
    for (int epoch = 0; epoch < 6; epoch++) {
      write(typed, all, epoch, 1 + epoch);
    }
    for (Flow flow : List.of(Flow.defaults(), Flow.defaults().rank(2, 3))) {
      assertThat(stream(SampleSource.ofFiles(folder), all, flow, 6))
          .isNotEmpty()
          .isEqualTo(stream(SampleSource.of(typed), all, flow, 6));
    }
    assertThat(SampleSource.ofFiles(folder).info().version()).isEqualTo(typed.info().version());
  }

  @Test
  void arrowsFileReaderOpensAFile() throws IOException {
    write(graph, plan, 0, 2);
    List<String> numbers = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        ArrowFileReader reader =
            new ArrowFileReader(
                FileChannel.open(folder.resolve("epoch-0/part-00001.arrow")), allocator)) {
      while (reader.loadNextBatch()) {
        numbers.add(
            reader.getVectorSchemaRoot().getVector("position/number").getObject(0).toString());
      }
    }
    assertThat(numbers).containsExactly("[1]", "[3]");
  }

  @Test
  void aMissingEpochIsNamedAndMayComeLater() throws IOException {
    assertThatThrownBy(() -> read(1)).hasMessageContaining("holds no finished epoch");
    write(graph, plan, 0, 1);
    write(graph, plan, 1, 1);
    Files.delete(folder.resolve("epoch-1/samples.json"));
    try (Loader loader = Loader.of(SampleSource.ofFiles(folder), plan)) {
      List<Long> numbers = new ArrayList<>();
      assertThatThrownBy(() -> loader.forEach(0, 2, batch -> numbers.add(batch.number())))
          .hasMessageContaining(
              "no samples of epoch 1. Write that epoch, or take one of these: 0.");
      assertThat(numbers).hasSize(5);
      write(graph, plan, 1, 1);
      assertThat(loader.map(1, Batch::number).count().block()).isEqualTo(5);
    }
  }

  @Test
  void anotherPlanOrGraphIsNamed() throws IOException {
    write(graph, plan.batchSize(25), 0, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(1))
        .withMessageContaining("another plan: batch_size is \"25\", not \"10\".");
    write(graph, plan, 0, 1);
    write(RandomGraphs.communities(50, 4, 2, 3, 2), plan, 1, 1);
    assertThatThrownBy(() -> read(2)).hasMessageContaining("epoch 1 is of another plan, graph");
  }

  @Test
  void aLaterFormatIsRefused() throws IOException {
    write(graph, plan, 0, 1);
    Path manifest = folder.resolve("epoch-0/samples.json");
    Files.writeString(
        manifest, Files.readString(manifest).replace("format_version\":1", "format_version\":2"));
    assertThatThrownBy(() -> read(1)).hasMessageContaining("has format version 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"part-00001.arrow", "samples.json"})
  void aDamagedFileIsNamed(String name) throws IOException {
    write(graph, plan, 0, 2);
    Path file = folder.resolve("epoch-0").resolve(name);
    byte[] whole = Files.readAllBytes(file);
    // The schema at a file's start, and the end of its stream, are only for other readers.
    int first =
        name.endsWith(".json")
            ? 0
            : 16 + ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getInt(12);
    for (int at = first; at < whole.length; at += 64) {
      byte[] changed = whole.clone();
      changed[name.endsWith(".json") ? at : Math.min(at + 9, whole.length - 1)] ^= 1;
      Files.write(file, changed);
      assertThatThrownBy(() -> read(1))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining(file + " is damaged");
    }
    Files.write(file, Arrays.copyOf(whole, whole.length - 1));
    assertThatThrownBy(() -> read(1)).hasMessageContaining(file + " is damaged");
    Files.delete(file);
    assertThatThrownBy(() -> read(1)).hasMessageContaining(name);
  }
}
