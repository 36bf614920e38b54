package io.graphflux.store.internal;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** File helpers: complete reads and writes, and listing, deleting and syncing folders. */
public final class Disk {
  private Disk() {}

  /** Fills an empty buffer from a place in a file, and gives it ready to be read. */
  public static ByteBuffer read(FileChannel file, long position, ByteBuffer target)
      throws IOException {
    while (target.hasRemaining()) {
      if (file.read(target, position + target.position()) < 0) {
        throw new EOFException("it is cut short");
      }
    }
    return target.flip();
  }

  public static void write(WritableByteChannel file, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  public static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.toList();
    }
  }

  /** Deletes a file, or a folder with all that it holds. It follows no link. */
  public static void deleteAll(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : entries(path)) {
        deleteAll(entry);
      }
    }
    Files.deleteIfExists(path);
  }

  /** Makes a folder's entries outlast a crash, on the systems that can. */
  public static void syncFolder(Path path) {
    try (FileChannel folder = FileChannel.open(path)) {
      folder.force(true);
    } catch (IOException e) {
      LoggerFactory.getLogger(Disk.class).debug("This system cannot sync {}", path, e);
    }
  }
}
