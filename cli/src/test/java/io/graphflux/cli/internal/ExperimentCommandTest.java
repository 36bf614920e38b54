package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExperimentCommandTest {
  @TempDir Path folder;

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  private int experiment(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("e.yaml"), yaml);
    return Main.run(
        new Console(printed, new PrintStream(printed, true, UTF_8), false),
        "experiment",
        "--trainer-jars",
        folder.toString(),
        file.toString(),
        "--out",
        folder.resolve("out").toString());
  }

  @Test
  void aRealModelLearnsFromAStoreBesideTheFile() throws IOException {
    try (Graph graph = RandomGraphs.communities(300, 4, 8, 3, 1)) {
      Store.save(graph, folder.resolve("store"));
    }
    int status =
        experiment(
            """
            version: 1
            seconds: 0.5
            warm_up_seconds: 0.1
            graph: {store: store}
            plan: {fanout: [3], batch_size: 32}
            trainer: {pace: model, hidden: 8}
            policies: {window: 2}
            """);
    assertThat(printed.toString(UTF_8)).contains("1/1 window 2: ", "batches/s");
    assertThat(status).isZero();
    assertThat(folder.resolve("out/report.html")).isNotEmptyFile();
  }

  @Test
  void aTrainerThatTheUserCompiledGetsTheBatches() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Mine.java"),
            """
            public class Mine implements java.util.function.Consumer<Object> {
              public void accept(Object batch) {
                throw new IllegalStateException("got a " + batch.getClass().getSimpleName());
              }
            }
            """);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-cp", folder.toString(), source.toString()))
        .isZero();
    int status =
        experiment(
            """
            version: 1
            seconds: 20
            warm_up_seconds: 0
            graph: {nodes: 100}
            trainer: {class: Mine}
            policies: {window: 2}
            """);
    assertThat(printed.toString(UTF_8)).contains("Mine threw", "got a Batch");
    assertThat(status).isEqualTo(Main.FAILURE);
  }

  @Test
  void aWrongFileIsAWrongCall() throws IOException {
    assertThat(experiment("version: 1\nsecnds: 1")).isEqualTo(Main.WRONG_CALL);
    assertThat(printed.toString(UTF_8)).contains("line 2", "secnds").hasLineCount(1);
  }
}
