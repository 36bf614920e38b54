package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Setting;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The libraries name settings, and the command spells them as its flags. */
class SettingFlagsTest {
  private static final Pattern FLAG = Pattern.compile("--[a-z][a-z0-9-]*");
  private static final Pattern FLAG_IN_STRING = Pattern.compile("\"[^\"]*--[a-z]");

  /**
   * Flags of other programs, of a command that is named, or of a worker, and those with no method.
   */
  private static final Pattern ALLOWED =
      Pattern.compile(
          "--(add-opens|gpus)|(graphflux [a-z]+|info|serve with|its)"
              + " --[a-z-]+|more --threads or --memory");

  /** Only the command reaches this code. */
  private static final Pattern OF_THE_COMMAND = Pattern.compile("/(train|tune)/internal/");

  /** Keys of a plan's file that no flag sets by their name. */
  private static final Set<Setting> ONLY_IN_FILES =
      Set.of(Setting.IDS, Setting.GRAPHS, Setting.SHUFFLE, Setting.SAMPLER_VERSION);

  @Test
  void noLibrarySpellsAFlag() throws IOException {
    List<String> found = new ArrayList<>();
    for (String module :
        List.of(
            "loader", "transport", "connectors/files", "connectors/kafka", "connectors/spark")) {
      try (Stream<Path> files =
          Files.walk(Call.CHECKOUT.resolve(module).resolve("src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          if (!OF_THE_COMMAND.matcher(file.toUri().getPath()).find()) {
            Files.readAllLines(file).stream()
                .filter(line -> FLAG_IN_STRING.matcher(ALLOWED.matcher(line).replaceAll("")).find())
                .forEach(line -> found.add(file.getFileName() + ": " + line.strip()));
          }
        }
      }
    }
    assertThat(found).as("flags that should be a Setting").isEmpty();
  }

  /** Any other exception, or a log, would show a setting's mark as it is. */
  @Test
  void onlyOurOwnExceptionsNameASetting() throws IOException {
    Pattern raw =
        Pattern.compile(
            "(new Illegal\\w+Exception|(LOG|class\\))\\s*\\.(warn|info|error))\\((?!\\s*Setting\\.spell)[^;]*\\b(Setting|PlanKey)\\.(?!MOST_|LARGEST_)[A-Z_]+\\s*(\\+|\\.to\\()");
    assertThat(raw.matcher("new IllegalStateException(Setting.SEED + more)").find()).isTrue();
    try (Stream<Path> files = Files.walk(Call.CHECKOUT)) {
      for (Path file :
          files.filter(each -> each.toUri().getPath().matches(".*/src/main/.*\\.java")).toList()) {
        assertThat(raw.matcher(Files.readString(file)).results().map(MatchResult::group))
            .as("%s", file)
            .isEmpty();
      }
    }
  }

  @Test
  void everySettingIsAFlagOfTheCommand() {
    List<String> flags =
        Stream.of("import", "export", "split", "sample", "serve", "feed", "train")
            .flatMap(command -> FLAG.matcher(Call.output(command, "--help")).results())
            .map(MatchResult::group)
            .toList();

    assertThat(
            Stream.of(Setting.values())
                .filter(setting -> !flags.contains(Setting.withFlags(setting.toString()))))
        .containsExactlyInAnyOrderElementsOf(ONLY_IN_FILES);
  }

  @Test
  void theCommandSpellsFlagsHereAndFromAWorker(@TempDir Path folder) throws IOException {
    Path store = folder.resolve("store");
    Call.output(
        "import --edges", Files.writeString(folder.resolve("e.csv"), "src,dst\na,b\n"), store);
    String error = "graphflux: --most-recent: It needs --time.";

    assertThat(Call.of("sample", store, "--most-recent").err()).isEqualToIgnoringNewLines(error);
    try (Graph graph = Store.open(store);
        Worker worker = Worker.start(graph, 0)) {
      assertThat(Call.of("sample --workers", worker.address(), "--most-recent").err())
          .isEqualToIgnoringNewLines(error);
    }
  }
}
