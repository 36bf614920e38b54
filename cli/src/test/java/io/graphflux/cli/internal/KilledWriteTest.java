package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KilledWriteTest {
  @TempDir Path folder;

  @Test
  void aKillAtAnyStageOfAWriteLeavesTheOldStoreOrTheNewOne() throws Exception {
    String header =
        IntStream.range(0, 40)
            .mapToObj(column -> "c" + column)
            .collect(joining(",", "src,dst,", "\n"));
    Path table =
        Files.writeString(
            folder.resolve("edges.csv"), header + ("a,b" + ",1".repeat(40) + "\n").repeat(50));
    Path small = Files.writeString(folder.resolve("old.csv"), "x,y\n");
    Path store = folder.resolve("store");
    Call.output("import", table, store);
    String newVersion = Store.verify(store).version();
    long newFiles = fileCount(store);
    Set<String> outcomes = new HashSet<>();
    for (long written : new long[] {1, 15, 30, newFiles - 2}) {
      Call.output("import --overwrite", small, store);
      String oldVersion = Store.verify(store).version();
      long oldFiles = fileCount(store);
      assertThat(oldFiles).as("what a killed write left is swept").isLessThan(8);
      Process write =
          Call.process("import --overwrite", table, store)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      while (write.isAlive() && fileCount(store) < oldFiles + written) {
        Thread.onSpinWait();
      }
      write.destroyForcibly().waitFor();
      String found = Store.verify(store).version();
      assertThat(found).isIn(oldVersion, newVersion);
      outcomes.add(found.equals(oldVersion) ? "old" : "new");
    }
    assertThat(outcomes).contains("old");
  }

  private static long fileCount(Path store) {
    return store.toFile().list().length;
  }
}
