package io.graphflux.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an edge table's bytes and first lines are taken for. */
class SavedFormsTest {
  private static final String CLEAN = "source,target,weight\nann,zoë,0.5\nzoë,cy,2\ncy,ann,1.25\n";

  @TempDir Path folder;

  private Imported run(byte[] content, UnaryOperator<GraphImport> options) throws IOException {
    return Imported.by(
        options.apply(GraphImport.of(Files.write(folder.resolve("edges.txt"), content))), folder);
  }

  private Imported run(String content) throws IOException {
    return run(content.getBytes(UTF_8), files -> files);
  }

  @Test
  void textIsUtf8UnlessAMarkOrAFlagSaysOtherwise() throws IOException {
    String version = run(CLEAN).info().version();
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write(CLEAN.getBytes(UTF_8));
    }
    assertThat(run(zipped.toByteArray(), files -> files).info().version()).isEqualTo(version);
    assertThatThrownBy(() -> run(Arrays.copyOf(zipped.toByteArray(), 30), files -> files))
        .hasMessageContaining("Cannot read");
    assertThat(
            run(("\ufeff" + CLEAN).getBytes(StandardCharsets.UTF_16LE), files -> files)
                .info()
                .version())
        .isEqualTo(version);
    Charset windows = Charset.forName("windows-1252");
    assertThatThrownBy(() -> run(CLEAN.getBytes(windows), files -> files))
        .hasMessageContainingAll("line 2", "encoding(\"windows-1252\")");
    assertThatThrownBy(() -> run(CLEAN.getBytes(StandardCharsets.UTF_16BE), files -> files))
        .hasMessageContainingAll("line 1", "UTF-16");
    assertThat(run(CLEAN.getBytes(windows), files -> files.encoding(windows)).info().version())
        .isEqualTo(version);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "src,dst",
        "Source,Target",
        "from,to",
        "id_1,id_2",
        "FromNodeId,ToNodeId",
        "userId,movieId",
        "user_id,item_id",
        "node1,node2"
      })
  void usualNamesAreAHeaderEvenAboveTextIds(String header) throws IOException {
    assertThat(run(header + "\nann,bob\n").edges()).containsExactly("ann>bob");
    assertThat(run((header + "\nann,bob\n").getBytes(UTF_8), files -> files.header(false)).edges())
        .hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ann,bob\nbob,cy",
        "david,ingrid\nbob,cy",
        "p1,17\n5,6",
        "1,2,NA\n3,4,5",
        "New York,Los Angeles\nSan Jose,New York",
        "node3,node4\nnode4,node5"
      })
  void aFirstRowOfDataIsKept(String table) throws IOException {
    assertThat(run(table).edges()).hasSize(2);
  }

  @Test
  void aMarginIsNoHeader() throws IOException {
    assertThat(run(",ann,bob\n,bob,cy\n").edges()).containsExactly("ann>bob", "bob>cy");
  }

  @Test
  void aCellThatKeepsNumbersFromBeingNumbersIsNamed() throws IOException {
    assertThat(run(CLEAN.replace("1.25", "some")).notices())
        .anyMatch(notice -> notice.matches(".*kept as text, since .some. .*line 4.*"));
  }

  @Test
  void flagsDecideWhatIsAmbiguous() throws IOException {
    byte[] tags = "#java,#jvm\nc,d\n".getBytes(UTF_8);
    assertThat(run(tags, files -> files.comments(false)).edges())
        .containsExactly("#java>#jvm", "c>d");
    assertThat(run(tags, files -> files.comments(true)).edges()).containsExactly("c>d");
    assertThat(run("a;1,b;2\n".getBytes(UTF_8), files -> files.separator(',')).edges())
        .containsExactly("a;1>b;2");
    assertThat(run("who,whom\na,b\n".getBytes(UTF_8), files -> files.header(true)).edges())
        .containsExactly("a>b");
  }
}
