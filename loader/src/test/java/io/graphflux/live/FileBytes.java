package io.graphflux.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Searches the bytes of all files in a folder. */
public final class FileBytes {
  private FileBytes() {}

  public static List<Path> holding(Path folder, String text) {
    return holding(folder, text.getBytes(UTF_8));
  }

  /** As an int64, or in digits. */
  public static List<Path> holding(Path folder, long number) {
    byte[] bytes =
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(number).array();
    return Stream.concat(
            holding(folder, bytes).stream(), holding(folder, Long.toString(number)).stream())
        .toList();
  }

  private static List<Path> holding(Path folder, byte[] bytes) {
    try (Stream<Path> all = Files.walk(folder)) {
      List<Path> found = new ArrayList<>();
      // Opening the lock's file would drop this process's lock.
      for (Path file :
          all.filter(each -> Files.isRegularFile(each) && !each.endsWith(".lock")).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(new String(bytes, ISO_8859_1))) {
          found.add(file);
        }
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
