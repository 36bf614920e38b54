package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Where the command prints: results to standard output, and all else to standard error.
 *
 * @param terminal whether standard error is a terminal, on which a line can be redrawn
 */
record Console(OutputStream out, PrintStream err, boolean terminal) {
  /** Writes to standard output. */
  interface Output {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Whoever read standard output has gone, as {@code head} does. That is no failure. */
  static final class ReaderLeft extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** Java cannot tell whether standard error is a terminal, so the launcher says. */
  static Console ofProcess() {
    return new Console(
        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        Boolean.getBoolean("graphflux.terminal"));
  }

  void write(Output output) {
    try {
      output.writeTo(out);
      out.flush();
    } catch (IOException e) {
      throw Messages.reason(e).contains("pipe")
          ? new ReaderLeft()
          : new GraphFluxException(
              "Cannot write to standard output: " + Messages.reason(e) + ".", e);
    }
  }

  void result(String line) {
    write(stream -> stream.write((line + "\n").getBytes(UTF_8)));
  }

  void notice(String line) {
    err.println(Messages.printable(Setting.spell(line)));
  }

  void error(String line) {
    notice("graphflux: " + line);
  }
}
