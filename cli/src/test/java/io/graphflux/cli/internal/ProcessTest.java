package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.store.Store;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only real processes show: workers, signals, JVM flags and pipes. */
@Tag("slow")
class ProcessTest {
  @TempDir static Path folder;
  private static Path store;

  @BeforeAll
  static void saveGraph() {
    store = folder.resolve("store");
    Store.save(RandomGraphs.communities(5000, 10, 8, 4, 1), store);
  }

  @Test
  void digestsAreTheSameOnAnyThreadsWorkersOrJvm() throws Exception {
    String plan = "--format digest --fanout 5,3 --batch-size 256 --epochs 2 --seed 9";
    String expected = Call.output("sample", store, plan, "--threads 1");
    assertThat(expected.lines().distinct()).hasSize(40);
    assertThat(Call.run(Call.process("sample", store, plan, "--threads 4 --preload yes")).out())
        .isEqualTo(expected);
    try (WorkerProcess a = new WorkerProcess(store);
        WorkerProcess b = new WorkerProcess(store, "--preload", "no")) {
      assertThat(Call.output("sample --workers", a.awaitAddress() + "," + b.awaitAddress(), plan))
          .isEqualTo(expected);
    }
  }

  @Test
  void aPortInUseAndAWorkerThatIsGoneGetOneLineEach() throws Exception {
    int port;
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = taken.getLocalPort();
      assertOneLine(
          Call.run(Call.process("serve", store, "--port", port)),
          "127.0.0.1:" + port + ": the port is in use");
    }
    assertOneLine(
        Call.run(Call.process("sample --workers 127.0.0.1:" + port)),
        "Worker 127.0.0.1:" + port + ": it cannot be reached");
  }

  @Test
  void aJvmWithoutTheFlagGetsOneLineThatNamesIt() throws Exception {
    ProcessBuilder bare = Call.process("info", store);
    bare.command().removeIf(flag -> flag.startsWith("--add-opens"));
    assertOneLine(Call.run(bare), "--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  @Test
  void aReaderThatLeavesEndsTheStreamQuietly() throws Exception {
    Process sample = Call.process("sample", store, "--epochs 100000").start();
    assertThat(sample.inputReader().readLine()).startsWith("{\"epoch\":0");
    sample.getInputStream().close();
    assertThat(sample.errorReader().lines()).isEmpty();
    assertThat(sample.waitFor()).isZero();
  }

  @Test
  void theDemoLearnsAndLeavesNothingBehind(@TempDir Path temporary) throws Exception {
    Call demo = Call.run(demo(temporary));
    assertThat(demo.out()).containsPattern("test accuracy +0\\.9").contains("batches/s");
    assertThat(demo.err()).contains("100% epoch 4/4");
    assertThat(
            ProcessHandle.allProcesses()
                .filter(
                    process ->
                        process.info().commandLine().orElse("").contains(temporary.toString())))
        .isEmpty();
    assertThat(temporary).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theDemosWorkersEndWithItHoweverItIsStopped(boolean killed, @TempDir Path temporary)
      throws Exception {
    Process demo = demo(temporary).start();
    assertThat(demo.errorReader().lines().anyMatch(line -> line.startsWith("Two worker processes")))
        .isTrue();
    List<ProcessHandle> workers =
        demo.children()
            .filter(child -> child.info().command().orElse("").contains("java"))
            .toList();
    assertThat(workers).hasSize(2);
    if (killed) {
      demo.destroyForcibly();
    } else {
      demo.destroy();
    }
    demo.waitFor();
    // An orphan that has ended may stay listed until it is reaped, but has no command then.
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> workers.stream().allMatch(worker -> worker.info().command().isEmpty()));
    if (!killed) {
      assertThat(temporary).isDirectoryNotContaining("glob:**/graphflux-demo*");
    }
  }

  private static ProcessBuilder demo(Path temporary) {
    ProcessBuilder demo = Call.process("demo");
    demo.command().add(1, "-Djava.io.tmpdir=" + temporary);
    return demo;
  }

  private static void assertOneLine(Call call, String cause) {
    assertThat(call.err()).hasLineCount(1).contains(cause);
    assertThat(call.status()).isEqualTo(1);
  }
}
