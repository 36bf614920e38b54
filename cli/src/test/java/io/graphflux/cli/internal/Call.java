package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.internal.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** One run of the command, and what it printed. */
record Call(int status, byte[] bytes, String err) {
  static final Path CHECKOUT = Path.of(System.getProperty("graphflux.checkout"));

  /** Runs in this JVM. Each argument that is text is split at its spaces. */
  static Call of(Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(new Console(out, new PrintStream(err, true, UTF_8), false), words(arguments));
    return new Call(status, out.toByteArray(), err.toString(UTF_8));
  }

  /** Runs in this JVM, and gives the standard output of a run that must succeed. */
  static String output(Object... arguments) {
    return of(arguments).out();
  }

  static Json json(Object... arguments) {
    return Json.parse(output(arguments).getBytes(UTF_8));
  }

  static ProcessBuilder process(Object... arguments) {
    return new ProcessBuilder(SharedClasses.command(words(arguments)));
  }

  /** Runs a process to its end. */
  static Call run(ProcessBuilder builder) throws IOException, InterruptedException {
    Path err = Files.createTempFile("graphflux-test", ".err");
    try {
      Process process = builder.redirectError(err.toFile()).start();
      byte[] out = process.getInputStream().readAllBytes();
      return new Call(process.waitFor(), out, Files.readString(err));
    } finally {
      Files.delete(err);
    }
  }

  /** A dataset beside the checkout. The test is skipped if it is not there. */
  static Path shared(String name) {
    Path path = CHECKOUT.resolveSibling("shared").resolve(name);
    assumeTrue(Files.exists(path), "../shared/" + name + " is absent");
    return path;
  }

  String out() {
    assertThat(status).as(err).isZero();
    return new String(bytes, UTF_8);
  }

  private static String[] words(Object... arguments) {
    return Arrays.stream(arguments)
        .flatMap(
            argument ->
                argument instanceof String text
                    ? Arrays.stream(text.split(" +"))
                    : Stream.of(argument.toString()))
        .filter(word -> !word.isEmpty())
        .toArray(String[]::new);
  }
}
