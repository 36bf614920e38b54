package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A worker in a process of its own, on a free loopback port. It ends when its standard input does,
 * so it cannot outlive this process, even one that is killed.
 */
final class WorkerProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  WorkerProcess(Path store, String... flags) {
    List<String> command = command("serve", store.toString(), "--port", "0", "--exit-with-stdin");
    command.addAll(List.of(flags));
    try {
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    } catch (IOException e) {
      throw new GraphFluxException("Cannot start a worker: " + Messages.reason(e) + ".", e);
    }
    output = process.inputReader(UTF_8);
  }

  /** The call that runs the command in a JVM like this one, less any debugger or profiler. */
  static List<String> command(String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> !flag.matches("-(java)?agent.*"))
        .forEach(command::add);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** Waits until the worker listens. Call it once. */
  String awaitAddress() {
    return output
        .lines()
        .filter(line -> line.startsWith(ListenOptions.READY))
        .findFirst()
        .map(line -> line.substring(ListenOptions.READY.length()))
        .orElseThrow(() -> new GraphFluxException("A worker ended before it was ready."));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
