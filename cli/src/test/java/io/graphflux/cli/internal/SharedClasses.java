package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.apache.commons.io.FileUtils;

/**
 * A class-data archive for the JVMs that tests start, which otherwise spend much of their short
 * lives loading the same classes. It is made once, when the first of them is needed.
 */
final class SharedClasses {
  private static List<String> command;

  private SharedClasses() {}

  /** {@link WorkerProcess#command}, with the archive. */
  static synchronized List<String> command(String... arguments) {
    if (command == null) {
      try {
        command = makeArchive();
      } catch (IOException | InterruptedException e) {
        throw new AssertionError("Cannot make the class-data archive", e);
      }
    }
    List<String> words = new ArrayList<>(command);
    words.addAll(List.of(arguments));
    return words;
  }

  private static List<String> makeArchive() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("graphflux-classes");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(folder.toFile())));
    Path archive = folder.resolve("classes.jsa");
    List<String> words = WorkerProcess.command();
    int classPath = words.lastIndexOf("-cp") + 1;
    words.set(classPath, onlyJars(words.get(classPath), folder));

    List<String> dump = new ArrayList<>(words);
    dump.set(dump.size() - 1, Rehearsal.class.getName());
    dump.add(1, "-XX:ArchiveClassesAtExit=" + archive);
    Call.run(new ProcessBuilder(dump).directory(folder.toFile())).out();

    // Not every JVM can write one.
    if (Files.exists(archive)) {
      words.add(1, "-XX:SharedArchiveFile=" + archive);
    }
    return words;
  }

  /** The JVM archives no class from a folder, so each folder of the class path becomes a jar. */
  private static String onlyJars(String classPath, Path folder) {
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    List<String> jars = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator)) {
      if (entry.endsWith(".jar")) {
        jars.add(entry);
      } else if (!entry.isEmpty() && Files.isDirectory(Path.of(entry))) {
        String jar = folder.resolve(jars.size() + ".jar").toString();
        assertThat(tool.run(System.out, System.err, "-c0Mf", jar, "-C", entry, ".")).isZero();
        jars.add(jar);
      }
    }
    return String.join(File.pathSeparator, jars);
  }
}
