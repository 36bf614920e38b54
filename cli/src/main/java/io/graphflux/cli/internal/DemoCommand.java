package io.graphflux.cli.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Messages;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.train.internal.Feeding;
import io.graphflux.train.internal.Hyperparameters;
import io.graphflux.train.internal.Saving;
import io.graphflux.train.internal.Training;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    description = "Generate a graph, start two workers, and train a model on their batches.")
final class DemoCommand implements Callable<Integer> {
  private static final int NODES = 50_000;
  private static final int DEGREE = 16;
  private static final int FEATURES = 64;
  private static final int CLASSES = 10;
  private static final Hyperparameters SETTINGS =
      new Hyperparameters(LayerKind.SAGE, 2, 64, 0.01f, 0.5f, 5e-4f, 4);

  private final Console console;
  private final List<WorkerProcess> workers = new ArrayList<>();
  private boolean ended;

  DemoCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("graphflux-demo-");
    Thread onCtrlC = new Thread(() -> end(folder));
    Runtime.getRuntime().addShutdownHook(onCtrlC);
    try {
      startWorkers(folder.resolve("store"));
      List<String> addresses = workers.stream().map(WorkerProcess::awaitAddress).toList();
      console.notice(
          "Two worker processes listen on "
              + String.join(" and ", addresses)
              + ". Training GraphSAGE on their stream.");
      TrainCommand.train(
          console,
          new Training(
              new Feeding(Workers.at(addresses), Flow.defaults(), "auto", false),
              Plan.nodes(Names.TRAIN).batchSize(512),
              null),
          SETTINGS,
          Saving.NOTHING,
          false);
      return 0;
    } catch (GraphFluxException e) {
      // Ctrl-C reaches the workers too. Their loss is then no news, and the JVM exits meanwhile.
      Thread.sleep(Duration.ofSeconds(1).toMillis());
      throw e;
    } finally {
      end(folder);
    }
  }

  private synchronized void startWorkers(Path store) {
    if (ended) {
      throw new GraphFluxException("The demo was stopped.");
    }
    try (Graph graph =
        NodeSplit.byRatio(0.4, 0.1)
            .applyTo(RandomGraphs.communities(NODES, DEGREE, FEATURES, CLASSES, 0))) {
      Store.save(graph, store);
      console.notice(
          "Made a graph of "
              + Messages.count(NODES)
              + " nodes in "
              + CLASSES
              + " classes, with "
              + Messages.count(graph.info().edgeCount())
              + " edges.");
    }
    workers.add(new WorkerProcess(store, "--threads", "1"));
    workers.add(new WorkerProcess(store, "--threads", "1"));
  }

  private synchronized void end(Path folder) {
    ended = true;
    workers.forEach(WorkerProcess::close);
    FileUtils.deleteQuietly(folder.toFile());
  }
}
