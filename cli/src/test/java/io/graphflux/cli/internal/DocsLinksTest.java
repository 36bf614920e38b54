package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsLinksTest {
  private static final Pattern FENCED = Pattern.compile("(?ms)^```.*?^```$");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)]*)\\)");

  @Test
  void everyRelativeLinkLeadsToAFileAndHeading() throws IOException {
    for (Path page : allPages()) {
      assertThat(brokenLinks(page)).as("Broken links of %s", page).isEmpty();
    }
  }

  @Test
  void noPageHasTwoHeadingsWithOneAnchor() throws IOException {
    for (Path page : allPages()) {
      assertThat(anchors(page)).as("Anchors of %s", page).doesNotHaveDuplicates();
    }
  }

  @Test
  void theReadmeLinksToEveryPage() throws IOException {
    List<Path> pages = DocsTest.pages();
    assertThat(groups(RELATIVE_LINK, pages.get(0)).stream().map(Call.CHECKOUT::resolve))
        .containsAll(pages.subList(1, pages.size()));
  }

  @Test
  void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
    Path page =
        Files.writeString(
            folder.resolve("page.md"),
            """
            # DGL's `.bin`
            [a](#dgls-bin) [b](page.md#dgls-bin) [c](https://example.org) [d](#comment) ![e](gone.png)
            ```sh
            # Comment
            ```
            """);
    assertThat(brokenLinks(page)).containsExactly("#comment", "gone.png");
  }

  /** The manual, the changelog, and the pages that lie beside the code. */
  private static List<Path> allPages() throws IOException {
    Stream<String> others =
        Stream.of(
            "CHANGELOG.md",
            "loader/FORMATS.md",
            "transport/PROTOCOL.md",
            "examples/README.md",
            "examples/experiments/README.md",
            "examples/gpu/README.md");
    return Stream.concat(DocsTest.pages().stream(), others.map(Call.CHECKOUT::resolve)).toList();
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (String link : groups(RELATIVE_LINK, page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
        broken.add(link);
      }
    }
    return broken;
  }

  /** As GitHub makes them: lower case, no punctuation, and a dash for each space. */
  private static List<String> anchors(Path page) throws IOException {
    return groups(HEADING, page).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", ""))
        .map(title -> title.replace(' ', '-'))
        .toList();
  }

  private static List<String> groups(Pattern pattern, Path page) throws IOException {
    String prose = FENCED.matcher(Files.readString(page)).replaceAll("");
    return pattern.matcher(prose).results().map(match -> match.group(1)).toList();
  }
}
