package io.graphflux.files.internal.npy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Scratch;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * An archive of {@code numpy.savez}: the arrays of a folder or of a benchmark, or sparse matrices.
 */
public final class NpzFile implements Format {
  /** Deflate cannot do better. */
  private static final int HIGHEST_RATIO = 1032;

  private static final int BUFFER = 256 << 10;

  @Override
  public String name() {
    return "a .npz archive";
  }

  @Override
  public boolean recognises(Path source) {
    return Files.isRegularFile(source)
        && source.toString().toLowerCase(Locale.ROOT).endsWith(".npz");
  }

  @Override
  public void read(Path source, ImportJob job) {
    try (ZipFile zip = new ZipFile(source.toFile())) {
      Archive archive = new Archive(source, zip, job.scratch());
      NamedArrays arrays =
          new NamedArrays(source, zip.stream().map(ZipEntry::getName), archive::open);
      if (arrays.unused().stream().anyMatch(NamedLayout::isEdgeIndex)) {
        new NamedLayout(arrays, NamedLayout.Hints.NONE, job).read();
      } else if (BenchmarkLayout.fits(arrays)) {
        new BenchmarkLayout(arrays, job).read();
      } else {
        new SparseLayout(arrays, job).read();
      }
    } catch (IOException e) {
      throw unreadable(source, e);
    } catch (IllegalArgumentException e) {
      throw NpyArray.error(source.toString(), Messages.reason(e));
    }
  }

  private static GraphFluxException unreadable(Path file, IOException cause) {
    return new GraphFluxException(
        "Cannot read "
            + file
            + ": "
            + Messages.printable(Messages.reason(cause))
            + ". Copy it again, or write it with numpy.savez.",
        cause);
  }

  private record Archive(Path file, ZipFile zip, Scratch scratch) {
    NpyArray open(String name) {
      try {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null
            || entry.getSize() < 0
            || entry.getSize() / HIGHEST_RATIO > Files.size(file)) {
          throw new ZipException(name + " declares more than the archive can hold");
        }
        try (InputStream in = zip.getInputStream(entry)) {
          return new NpyArray(
              file + ", " + name,
              in.readNBytes(NpyHeader.LONGEST),
              entry.getSize(),
              (position, count, width) -> unpack(entry, position, count, width),
              scratch);
        }
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }

    /** Reads the whole entry for the sake of its checksum, and keeps the rows asked for. */
    private Rows unpack(ZipEntry entry, long position, long count, int width) {
      Rows rows = Rows.allocate(scratch, count, width);
      try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
        pass(in, position, bytes -> {});
        for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
          pass(in, rows.chunk(chunk).size(), rows.chunk(chunk).buffer()::put);
        }
        pass(in, entry.getSize() - position - rows.byteSize(), bytes -> {});
        if (in.getChecksum().getValue() != entry.getCrc()) {
          throw new ZipException(entry.getName() + " fails its checksum");
        }
        return rows;
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }

    private static void pass(InputStream in, long bytes, Consumer<ByteBuffer> target)
        throws IOException {
      byte[] buffer = new byte[(int) Math.min(bytes, BUFFER)];
      for (long left = bytes; left > 0; left -= buffer.length) {
        int n = (int) Math.min(left, buffer.length);
        if (in.readNBytes(buffer, 0, n) < n) {
          throw new EOFException("an array ends too soon");
        }
        target.accept(ByteBuffer.wrap(buffer, 0, n));
      }
    }
  }
}
