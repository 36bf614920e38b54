package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every snippet of the README and the docs, in one folder, as a reader who follows along
 * would.
 */
@Tag("slow")
class DocsTest {
  private static final Pattern BLOCK =
      Pattern.compile("```(java|sh|json)\n(.*?)```", Pattern.DOTALL);
  private static final List<String> IMPORTS =
      List.of(
          "java.nio.file",
          "java.util",
          "ai.djl.ndarray",
          "ai.djl.ndarray.types",
          "reactor.core.publisher",
          "io.graphflux.backup",
          "io.graphflux.batch",
          "io.graphflux.device",
          "io.graphflux.feature",
          "io.graphflux.feed",
          "io.graphflux.files",
          "io.graphflux.frame",
          "io.graphflux.graph",
          "io.graphflux.index",
          "io.graphflux.live",
          "io.graphflux.nn",
          "io.graphflux.sample",
          "io.graphflux.shard",
          "io.graphflux.split",
          "io.graphflux.store",
          "io.graphflux.stream",
          "io.graphflux.train",
          "io.graphflux.transport",
          "io.graphflux.tune");

  @TempDir Path folder;

  @TestFactory
  List<DynamicTest> everySnippetRuns() throws IOException {
    for (String dataset : List.of("cora", "citeseer")) {
      try (Stream<Path> files = Files.list(Call.shared("data/" + dataset))) {
        for (Path file :
            files.filter(each -> each.getFileName().toString().startsWith(dataset)).toList()) {
          Files.createSymbolicLink(folder.resolve(file.getFileName()), file);
        }
      }
    }
    for (String dataset :
        List.of("MUTAG", "ca-grqc", "collegemsg", "ml-latest-small", "musae-facebook")) {
      Files.createSymbolicLink(folder.resolve(dataset), Call.shared("data/" + dataset));
    }
    Path launcher =
        Files.writeString(
            folder.resolve("graphflux"),
            SharedClasses.command().stream()
                .collect(joining("' '", "#!/bin/sh\nexec '", "' \"$@\"\n")));
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    List<DynamicTest> tests = new ArrayList<>();
    // The Python tests run the guides, each in a folder of its own.
    for (Path page : pages().stream().filter(each -> !isGuide(each)).toList()) {
      for (MatchResult block : BLOCK.matcher(Files.readString(page)).results().toList()) {
        String name = page.getFileName() + ": " + block.group(2).lines().findFirst().orElseThrow();
        tests.add(DynamicTest.dynamicTest(name, () -> run(block.group(1), block.group(2))));
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  private static boolean isGuide(Path page) {
    return page.getFileName().toString().startsWith("guide-");
  }

  /** The README, and then the pages of the manual by name. */
  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Call.CHECKOUT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(Call.CHECKOUT.resolve("README.md")),
              docs.filter(file -> file.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  private void run(String language, String code) throws Exception {
    switch (language) {
      case "java" -> runJava(code);
      case "sh" -> runShell(code);
      default ->
          assertThat(
                  Call.output(
                      "sample",
                      folder.resolve("cora"),
                      "--format digest --plan",
                      Files.writeString(folder.resolve("plan.json"), code)))
              .isNotEmpty();
    }
  }

  /**
   * Fixed ports become free ones, and a fixed wait for workers becomes a wait until they listen.
   */
  private void runShell(String code) throws Exception {
    String script = code;
    StringBuilder wait = new StringBuilder();
    for (String port : List.of("7070", "7071")) {
      if (script.contains(port)) {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
          script = script.replaceAll("\\b" + port + "\\b", Integer.toString(free.getLocalPort()));
          wait.append("for i in {1..300}; do : 2>/dev/null </dev/tcp/127.0.0.1/")
              .append(free.getLocalPort())
              .append(" && break; sleep 0.2; done;");
        }
      }
    }
    script =
        "PATH=$PWD:$PATH; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
            + script.replace("sleep 5", wait);
    assertThat(
            Call.run(new ProcessBuilder("bash", "-e", "-c", script).directory(folder.toFile()))
                .out())
        .isNotEmpty();
  }

  private void runJava(String code) throws Exception {
    Path classes = Files.createTempDirectory(folder, "snippet");
    String body = code.replace("Path.of(", "folder.resolve(");
    Path source =
        Files.writeString(
            classes.resolve("Snippet.java"),
            IMPORTS.stream().collect(joining(".*; import ", "import ", ".*;"))
                + "public class Snippet { public static void run(Path folder) throws Exception {\n"
                + body
                + "}}");
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", source.toString()))
        .as(() -> errors.toString(UTF_8))
        .isZero();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      loader.loadClass("Snippet").getMethod("run", Path.class).invoke(null, folder);
    }
  }
}
