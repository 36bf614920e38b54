package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Startup;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Runs the common commands on a tiny graph in the current folder, so that the JVM loads their
 * classes. The launcher builds its class-data sharing (CDS) archive from those classes.
 */
final class Rehearsal {
  private static final int NODES = 600;

  private Rehearsal() {}

  public static void main(String[] arguments) throws IOException {
    Startup.turnOffUsageReport();
    Files.writeString(
        Path.of("nodes.csv"), table("key,a,b,c,y", i -> "n" + i + "," + i + ".5,1.5,2.5," + i % 3));
    Files.writeString(
        Path.of("edges.csv"), table("src,dst", i -> "n" + i + ",n" + (i * 7 + 1) % NODES));
    run("import --nodes nodes.csv --features a,b,c --label y --edges edges.csv store");
    run("split store --train 0.6 --val 0.2");
    run("info store");
    run("sample store --fanout 3,3");
    run("sample store --links edge --negatives 1 --format arrow");
    run("bench store --seconds 0.01 --warm-up 0 --json");
    run("feed live edges.csv --links edge --negatives 1");
    run("replay live --format digest");
    try (Graph graph = Store.open(Path.of("store"));
        Worker worker = Worker.start(graph, 0)) {
      run("sample --format digest --workers " + worker.address());
    }
    System.exit(0);
  }

  private static String table(String header, IntFunction<String> row) {
    return IntStream.range(0, NODES).mapToObj(row).collect(joining("\n", header + "\n", "\n"));
  }

  private static void run(String line) {
    if (Main.run(Console.ofProcess(), line.split(" ")) != 0) {
      System.exit(Main.FAILURE);
    }
  }
}
