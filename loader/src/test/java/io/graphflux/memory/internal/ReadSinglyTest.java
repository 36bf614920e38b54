package io.graphflux.memory.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ReadSinglyTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileLosesItsReadAheadAndKeepsItsBytes(@TempDir Path folder) throws IOException {
    Graph graph = RandomGraphs.communities(3000, 10, 256, 3, 1);
    Store.save(graph, folder.resolve("store"));

    try (Graph stored = Store.open(folder.resolve("store"), Preload.NO)) {
      Column x = stored.nodes("node").column("x");
      assertThat(flagsOfMappings(folder)).isNotEmpty().noneMatch(flags -> flags.contains(" rr"));
      x.rows().readSingly();

      assertThat(flagsOfMappings(folder)).anyMatch(flags -> flags.contains(" rr"));
      assertThat(x.toFloatArray()).isEqualTo(graph.nodes("node").column("x").toFloatArray());
    }
  }

  private static List<String> flagsOfMappings(Path folder) throws IOException {
    return Pattern.compile(Pattern.quote(folder.toString()) + ".*?VmFlags:([^\n]*)", Pattern.DOTALL)
        .matcher(Files.readString(Path.of("/proc/self/smaps")))
        .results()
        .map(found -> found.group(1))
        .toList();
  }
}
