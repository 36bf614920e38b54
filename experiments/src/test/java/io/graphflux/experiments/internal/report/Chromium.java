package io.graphflux.experiments.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Opens a page in headless Chromium with no network, and tells what {@code probe.js} saw. */
final class Chromium {
  record Visit(List<String> console, JsonNode probe) {
    List<String> seen(String what) {
      List<String> seen = new ArrayList<>();
      probe.required(what).forEach(item -> seen.add(item.asText()));
      return seen;
    }
  }

  private Chromium() {}

  static Visit open(String html, Path folder) throws IOException, InterruptedException {
    Path page = folder.resolve("probed.html");
    try (InputStream probe =
        Objects.requireNonNull(Chromium.class.getResourceAsStream("probe.js"))) {
      String script = new String(probe.readAllBytes(), StandardCharsets.UTF_8);
      Files.writeString(page, html + "<script>" + script + "</script>");
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                program(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + folder.resolve("profile"),
                "--enable-logging=stderr",
                "--window-size=1280,1400",
                "--virtual-time-budget=5000",
                "--dump-dom"));
    if ("root".equals(System.getProperty("user.name"))) {
      command.add("--no-sandbox");
    }
    command.add(page.toUri().toString());
    Path dom = folder.resolve("dom");
    Path log = folder.resolve("log");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(dom.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(browser.waitFor(90, TimeUnit.SECONDS)).as("Chromium ended").isTrue();
    } finally {
      browser.descendants().forEach(ProcessHandle::destroyForcibly);
      browser.destroyForcibly();
    }
    List<String> lines = Files.readAllLines(log);
    Matcher probe = Pattern.compile("data-probe=\"([^\"]*)\"").matcher(Files.readString(dom));
    assertThat(probe.find()).as("the probe ran; Chromium said %s", lines).isTrue();
    return new Visit(
        lines.stream().filter(line -> line.contains(":CONSOLE")).toList(),
        new ObjectMapper().readTree(URLDecoder.decode(probe.group(1), StandardCharsets.UTF_8)));
  }

  private static String program() {
    Optional<Path> found =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv().getOrDefault("PATH", ""))
            .flatMap(
                folder ->
                    Stream.of(Path.of(folder, "chromium"), Path.of(folder, "chromium-browser")))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(found.isPresent(), "chromium is not on PATH");
    return found.orElseThrow().toString();
  }
}
