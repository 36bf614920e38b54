package io.graphflux.train.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.device.internal.Torch;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.PartialFiles;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * A trained reference model as a zip file: {@code model.json}, and all weights as little-endian
 * float32. While it is open, it stays the same model even if another takes the file's name.
 */
public final class ModelFile implements AutoCloseable {
  private static final String SPEC = "model.json";
  static final String WEIGHTS = "weights.f32";
  private static final String FORMAT = "graphflux-model";
  private static final int VERSION = 2;

  /** The zip file's comment, and so its last bytes: a CRC-32C of all before its digits. */
  private static final String CHECKSUM = "crc32c ";

  private static final int DIGITS = 8;
  private static final int LARGEST_SPEC = 16 << 20;
  private static final int FLOATS_AT_ONCE = 1 << 16;

  private final Path file;
  private final ZipFile zip;
  private final ModelSpec spec;

  private ModelFile(Path file, ZipFile zip) {
    this.file = file;
    this.zip = zip;
    spec = readSpec();
    long bytes = read(WEIGHTS, in -> in.transferTo(OutputStream.nullOutputStream()));
    if (ReferenceModel.leastWeights(spec) > bytes / (double) Float.BYTES) {
      throw notWhole(file, new IllegalArgumentException("it has too few weights"));
    }
  }

  /**
   * Fails now, and not after the training, if the file could not be written or is something else.
   */
  static void checkWritable(Path file) {
    if (Files.exists(file) && !(Files.isRegularFile(file) && file.toFile().length() == 0)) {
      try {
        open(file).close();
      } catch (GraphFluxException e) {
        throw new GraphFluxException(
            file + " is there already, and is not a model of this release. Choose another file.",
            e);
      }
    }
    try {
      Files.delete(temporary(file));
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  /**
   * Replaces the file as a whole, or not at all. It may hold further entries, of JSON and of
   * numbers.
   */
  static void write(
      Path file,
      ModelSpec spec,
      List<float[]> weights,
      Map<String, ObjectNode> texts,
      Map<String, List<float[]>> numbers) {
    try {
      Path next = temporary(file);
      try {
        try (ZipOutputStream zip =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(next)))) {
          zip.setComment(CHECKSUM + "0".repeat(DIGITS));
          zip.putNextEntry(new ZipEntry(SPEC));
          zip.write(
              Json.newObject()
                  .put("format", FORMAT)
                  .put("version", VERSION)
                  .setAll(spec.toJson())
                  .toPrettyString()
                  .getBytes(UTF_8));
          for (Map.Entry<String, ObjectNode> text : texts.entrySet()) {
            zip.putNextEntry(new ZipEntry(text.getKey()));
            zip.write(text.getValue().toPrettyString().getBytes(UTF_8));
          }
          zip.setLevel(0);
          Map<String, List<float[]>> all = new TreeMap<>(numbers);
          all.put(WEIGHTS, weights);
          for (Map.Entry<String, List<float[]>> entry : all.entrySet()) {
            zip.putNextEntry(new ZipEntry(entry.getKey()));
            for (float[] tensor : entry.getValue()) {
              write(tensor, zip);
            }
          }
        }
        try (FileChannel written =
            FileChannel.open(next, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
          ByteBuffer digits = checksumOf(written);
          Disk.write(written.position(written.size() - DIGITS), digits);
          written.force(true);
        }
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(next);
      }
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  private static void write(float[] tensor, OutputStream out) throws IOException {
    for (long done = 0; done < tensor.length; done += FLOATS_AT_ONCE) {
      int count = (int) Math.min(FLOATS_AT_ONCE, tensor.length - done);
      ByteBuffer bytes = ByteBuffer.allocate(count * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      bytes.asFloatBuffer().put(tensor, (int) done, count);
      out.write(bytes.array());
    }
  }

  private static ByteBuffer checksumOf(FileChannel file) throws IOException {
    CRC32C checksum = new CRC32C();
    ByteBuffer piece = ByteBuffer.allocate(FLOATS_AT_ONCE * Float.BYTES);
    long end = file.size() - DIGITS;
    for (long at = 0; at < end; at += piece.capacity()) {
      int length = (int) Math.min(piece.capacity(), end - at);
      checksum.update(Disk.read(file, at, piece.clear().limit(length)).array(), 0, length);
    }
    return UTF_8.encode(HexFormat.of().toHexDigits((int) checksum.getValue()));
  }

  private static void checkWhole(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer digits =
          ByteBuffer.wrap(
              Disk.read(channel, channel.size() - DIGITS, ByteBuffer.allocate(DIGITS)).array());
      if (!digits.equals(checksumOf(channel))) {
        throw new IllegalArgumentException("it is damaged");
      }
    }
  }

  private static Path temporary(Path file) throws IOException {
    return Files.createFile(PartialFiles.beside(file));
  }

  /** Reads what the model is, and checks its weights without keeping them. */
  public static ModelFile open(Path file) {
    try {
      ZipFile zip = new ZipFile(file.toFile());
      try {
        return new ModelFile(file, zip);
      } catch (RuntimeException e) {
        zip.close();
        throw e;
      }
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw notWhole(file, e);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  private ModelSpec readSpec() {
    return read(
        SPEC,
        in -> {
          byte[] text = in.readNBytes(LARGEST_SPEC + 1);
          if (text.length > LARGEST_SPEC) {
            throw new IllegalArgumentException(
                SPEC + " is larger than " + Messages.bytes(LARGEST_SPEC));
          }
          Json json = Json.parse(text);
          if (!json.get("format").text().equals(FORMAT)) {
            throw new IllegalArgumentException("it is of another format");
          }
          if (json.get("version").int64() > VERSION) {
            throw new GraphFluxException(
                "The model "
                    + file
                    + " has version "
                    + json.get("version").int64()
                    + ", and this release reads "
                    + VERSION
                    + ". Upgrade GraphFlux.");
          }
          if (json.get("version").int64() < 1) {
            throw new IllegalArgumentException("its version is below 1");
          }
          // Version 1 has only the checksums of its entries. If the file was just replaced, this
          // checks the new one, and those checksums still cover all that is read of the old.
          if (json.get("version").int64() > 1) {
            checkWhole(file);
          }
          return ModelSpec.read(json);
        });
  }

  /** How the model's batches were sampled, which is the default for its predictions. */
  public Plan plan() {
    return spec.plan();
  }

  ModelSpec spec() {
    return spec;
  }

  Path path() {
    return file;
  }

  /** The model with its weights, in a child of the manager. */
  ReferenceModel load(float dropout, NDManager manager) {
    ReferenceModel model = new ReferenceModel(spec, dropout, manager);
    try {
      fill(WEIGHTS, model.weights());
      return model;
    } catch (RuntimeException e) {
      model.close();
      throw e;
    }
  }

  /** Overwrites tensors with the numbers of an entry, which has just so many. */
  void fill(String entry, List<NDArray> tensors) {
    read(
        entry,
        in -> {
          for (NDArray weight : tensors) {
            float[] values = readFloats(in, (int) weight.size());
            try (NDArray read = weight.getManager().create(values, weight.getShape())) {
              Torch.of("put_rows", read, weight).run(0).close();
            }
          }
          if (in.read() >= 0) {
            throw new IllegalArgumentException("it has too many weights");
          }
          return tensors;
        });
  }

  private static float[] readFloats(InputStream in, int count) throws IOException {
    float[] values = new float[count];
    for (long done = 0; done < count; done += FLOATS_AT_ONCE) {
      int wanted = (int) Math.min(FLOATS_AT_ONCE, count - done);
      byte[] bytes = in.readNBytes(wanted * Float.BYTES);
      if (bytes.length < wanted * Float.BYTES) {
        throw new IllegalArgumentException("it has too few weights");
      }
      ByteBuffer.wrap(bytes)
          .order(ByteOrder.LITTLE_ENDIAN)
          .asFloatBuffer()
          .get(values, (int) done, wanted);
    }
    return values;
  }

  interface EntryReader<T> {
    T read(InputStream in) throws IOException;
  }

  /** The reader takes the whole entry, whose checksum is then compared. */
  <T> T read(String name, EntryReader<T> reader) {
    try {
      ZipEntry entry = zip.getEntry(name);
      if (entry == null) {
        throw new IllegalArgumentException("it has no " + name);
      }
      CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
      T result = reader.read(in);
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw new IllegalArgumentException("its " + name + " is damaged");
      }
      return result;
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw notWhole(file, e);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  @Override
  public void close() {
    try {
      zip.close();
    } catch (IOException e) {
      throw Messages.cannot("close", file, e);
    }
  }

  private static GraphFluxException notWhole(Path file, Exception cause) {
    return new GraphFluxException(
        file
            + " is not a whole GraphFlux model: "
            + Messages.clause(cause)
            + ". Make one with graphflux train --save.",
        cause);
  }
}
