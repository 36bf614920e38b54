package io.graphflux.live.internal.log;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;

/** Repairs the copy of a log that was taken while another process wrote it. */
public final class LogCopy {
  private LogCopy() {}

  /**
   * Checks every record, cuts off one that was being written, and acknowledges the last.
   *
   * @param acknowledged what the original had acknowledged before its files were copied
   */
  public static void finish(Log copy, long acknowledged) throws IOException {
    long[] last = {-1};
    Log.Place end =
        copy.read(
            copy.startFor(copy.segments().stream().findFirst().orElse(0L)),
            (record, place) -> {
              last[0] = Commit.numberOf(record);
              return true;
            });
    try (RandomAccessFile file = new RandomAccessFile(copy.file(end.segment()).toFile(), "rw")) {
      file.setLength(end.offset());
      file.getFD().sync();
    }
    // If acknowledged commits are missing, opening the copy then tells so.
    Files.createFile(copy.folder().resolve(Acknowledgement.NAME));
    try (Acknowledgement file = new Acknowledgement(copy)) {
      file.write(Math.max(acknowledged, last[0]));
    }
  }
}
