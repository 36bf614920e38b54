package io.graphflux.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Makes, damages and imports files of arrays in a test's folder. */
final class ArrayFiles {
  final List<String> notices = new ArrayList<>();

  private final Path folder;

  ArrayFiles(Path folder) {
    this.folder = folder;
  }

  /** A {@code .npy} file with elements in the order given, as NumPy's format describes. */
  static byte[] npy(String descr, boolean fortran, String shape, long... bits) {
    byte[] header =
        "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n"
            .formatted(descr, fortran ? "True" : "False", shape)
            .getBytes(UTF_8);
    int size = descr.charAt(1) == 'S' ? 1 : descr.charAt(2) - '0';
    ByteBuffer file =
        ByteBuffer.allocate(10 + header.length + size * bits.length).order(ByteOrder.LITTLE_ENDIAN);
    file.put((byte) 0x93)
        .put("NUMPY\1\0".getBytes(UTF_8))
        .putShort((short) header.length)
        .put(header);
    for (long value : bits) {
      IntStream.range(0, size)
          .forEach(b -> file.put((byte) (value >> 8 * (descr.startsWith(">") ? size - 1 - b : b))));
    }
    return file.array();
  }

  static byte[] longs(long... values) {
    return npy("<i8", false, values.length + ",", values);
  }

  /** All sources, and then all destinations. */
  static byte[] edgeIndex(long... ends) {
    return npy("<i8", false, "2, " + ends.length / 2, ends);
  }

  static List<String> edges(Graph graph, Relation relation) {
    return LongStream.range(0, graph.edges(relation).length())
        .mapToObj(
            edge ->
                graph.sources(relation).getLong(edge)
                    + ">"
                    + graph.destinations(relation).getLong(edge))
        .toList();
  }

  Path newFolder() throws IOException {
    return Files.createTempDirectory(folder, "arrays");
  }

  Path folderOf(Map<String, byte[]> arrays) throws IOException {
    Path made = newFolder();
    for (Map.Entry<String, byte[]> array : arrays.entrySet()) {
      Files.write(made.resolve(array.getKey() + ".npy"), array.getValue());
    }
    return made;
  }

  Path archiveOf(Map<String, byte[]> arrays, boolean deflated) throws IOException {
    Path made = newFolder().resolve("graph.npz");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(made))) {
      for (Map.Entry<String, byte[]> array : new TreeMap<>(arrays).entrySet()) {
        ZipEntry entry = new ZipEntry(array.getKey() + ".npy");
        entry.setTime(0);
        if (!deflated) {
          CRC32 crc = new CRC32();
          crc.update(array.getValue());
          entry.setMethod(ZipEntry.STORED);
          entry.setSize(array.getValue().length);
          entry.setCrc(crc.getValue());
        }
        zip.putNextEntry(entry);
        zip.write(array.getValue());
      }
    }
    return made;
  }

  GraphList load(Path source) {
    Path store = folder.resolve("store-" + UUID.randomUUID());
    GraphImport.of(source).notices(notices::add).into(store);
    return Store.openList(store);
  }

  /**
   * Imports a source again and again while one of its files is damaged at or after {@code from}, or
   * cut short. Gives the share that was refused, each in one line that names the source.
   */
  double shareRefused(Path source, Path file, int from, int rounds) throws IOException {
    byte[] whole = Files.readAllBytes(file);
    Random random = new Random(whole.length);
    int refused = 0;
    for (int round = 0; round < rounds; round++) {
      int at = from + random.nextInt(whole.length - from);
      byte[] damaged = whole.clone();
      switch (round % 4) {
        case 0 -> damaged = Arrays.copyOf(whole, at);
        case 1 -> Arrays.fill(damaged, at, Math.min(at + 4, whole.length), (byte) -1);
        default -> damaged[at] = (byte) random.nextInt();
      }
      Files.write(file, damaged);
      try (GraphList graphs = load(source)) {
        assertThat(graphs.size()).isPositive();
      } catch (GraphFluxException e) {
        assertThat(e).hasMessageContaining(source.toString()).hasMessageNotContaining("\n");
        refused++;
      }
    }
    Files.write(file, whole);
    return refused / (double) rounds;
  }
}
