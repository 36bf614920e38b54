package io.graphflux.files.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.files.internal.ImportOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The reader of rows against the cells that a table was written from. */
class TextTableTest {
  private static final List<String> PIECES =
      List.of("a", "é", " ", ",", "\"", "\n", "\r\n", "\r", "#", "x".repeat(30_000));

  @TempDir Path folder;

  @Test
  void randomCellsComeBackAsTheyWereWritten() throws IOException {
    Random random = new Random(7);
    for (int run = 0; run < 150; run++) {
      List<String> cells =
          Stream.generate(
                  () ->
                      "k"
                          + random
                              .ints(random.nextInt(5), 0, PIECES.size())
                              .mapToObj(PIECES::get)
                              .collect(Collectors.joining()))
              .limit(2 + 2 * random.nextInt(20))
              .toList();
      String end = PIECES.get(5 + random.nextInt(3));
      StringBuilder text = new StringBuilder();
      List<String> expected = new ArrayList<>();
      for (int i = 0; i < cells.size(); i += 2) {
        expected.add("line " + (text.toString().lines().count() + 1));
        expected.addAll(cells.subList(i, i + 2));
        text.append(quoted(cells.get(i))).append(',').append(quoted(cells.get(i + 1))).append(end);
      }
      List<String> read = new ArrayList<>();
      try (TextTable table =
          table(TextLines.of(Files.writeString(folder.resolve("t"), text), null))) {
        while (table.next()) {
          read.addAll(
              List.of(
                  table.place().replaceFirst(".*, ", ""),
                  table.cell(0).toString(),
                  table.cell(1).toString()));
        }
      }
      assertThat(read).as("run %d", run).isEqualTo(expected);
    }
  }

  @Test
  void aStreamGoesOnAfterALineThatIsTooLong() {
    byte[] text = ("a,b\n" + "x".repeat(TextLines.LONGEST + 200_000) + "\nc,d\n").getBytes(UTF_8);
    try (TextTable table =
        table(TextLines.of(Path.of("pipe"), new ByteArrayInputStream(text), null))) {
      assertThat(table.next()).isTrue();
      assertThatThrownBy(table::next)
          .isInstanceOf(BadRow.class)
          .hasMessageContaining("line 2: the line has more than");
      assertThat(table.next()).isTrue();
      assertThat(table.text()).isEqualTo("c,d");
    }
  }

  private static TextTable table(TextLines lines) {
    return new TextTable(
        lines, new TextTable.Hints(false, ',', false, 2, List.of()), new ImportOptions());
  }

  private static String quoted(String cell) {
    return cell.matches("[kaé#]+") ? cell : '"' + cell.replace("\"", "\"\"") + '"';
  }
}
