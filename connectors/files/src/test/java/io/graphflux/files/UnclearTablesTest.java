package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that could be read in two ways are read rightly, or ask for the flag that decides. */
class UnclearTablesTest {
  @TempDir Path folder;

  private Path file(String lines) throws IOException {
    return Files.writeString(
        Files.createTempFile(folder, "table", ".txt"),
        lines.replace('/', '\n').replace('~', '\t').replace('`', '"'));
  }

  private Imported run(GraphImport files) {
    return Imported.by(files, folder);
  }

  private Column nodeColumn(String name, String lines, UnaryOperator<Table> meaning)
      throws IOException {
    return run(GraphImport.of(meaning.apply(Table.nodes(file(lines))), Table.edges(file("a,a"))))
        .nodeColumns()
        .get(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '$',
      textBlock =
          """
          ,userId,movieId,rating/0,a,b,5/1,b,c,4
          Unnamed: 0,source,target/0,a,b/1,b,c
          src,dst/a,b/src,dst/b,c
          Exported links, May 2020/src,dst/a,b/b,c
          a,b,None,0.3/b,c,1,0.5
          a,b,heavy,0.3/b,c,1,0.5
          dst,src/b,a/c,b
          day,note,source,target/mon,hi,a,b/tue,ho,b,c
          a::b::5/b::c::4
          a b {'weight': 3, 'since': 2}/b c {'weight': 1, 'since': 5}
          """)
  void whatToolsWriteAroundTheEdgesMakesNoEdge(String table) throws IOException {
    assertThat(run(GraphImport.of(file(table))).edges()).containsExactly("a>b", "b>c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          src~dst~note/a~b~`so it goes/b~c~and/c~d~the end`  | quotes
          src~dst~note/a~b~`Weird Al` Yankovic               | quotes
          src~dst~w/a~b~1,234/b~c~999                        | decimalCommas
          src;dst;w/a;b;1,5/b;c;2.5                          | decimalCommas
          src;dst;w;n/a;b;1,5;7/b;c;2;5.000                  | decimalCommas
          1,2,0.1;0.2/2,3,0.3;0.4                            | separator
          from,to/a,b/from,to/b,from                         | line 3: it repeats the header
          user,item,source,target/u,i,web,1                  | Table.source and Table.destination
          user,movie/1,1/1,2/2,1                             | user:rates:movie
          userId,recipeId/1,7/9,8                            | two node types
          u1~bought~i1/u2~bought~i2                          | Table.relationColumn
          src,dst/1,2.0/2,3.0                                | "2" and "2.0"
          src,dst/zo\u00eb,a/zoe\u0308,a                     | accents
          src,dst,day/a,b,01-02-2024/b,c,03-02-2024          | dateFormat
          src,dst,time/a,b,45413.375/b,c,45425               | epochUnit
          src~dst~w/a~b~1,234.5/b~c~2,345.5                  | decimalCommas
          """)
  void anUnclearTableNamesItsFlag(String table, String flag) throws IOException {
    GraphImport files = GraphImport.of(file(table));
    assertThatThrownBy(() -> run(files))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining(flag);
  }

  @Test
  void flagsDecideQuotesAndDecimalMarks() throws IOException {
    assertThat(
            run(GraphImport.of(file("a~b~`so it goes/b~c~the end`")).quotes(false))
                .edgeColumns()
                .get("column_3")
                .getText(0))
        .isEqualTo("\"so it goes");
    Table pairs = Table.nodes(file("id,h/a,`1,5`/b,`70,2`")).features("h");
    Table edges = Table.edges(file("a,b"));
    assertThatThrownBy(() -> run(GraphImport.of(pairs, edges)))
        .hasMessageContaining("decimalCommas");
    assertThat(
            run(GraphImport.of(pairs, edges).decimalCommas(true))
                .nodeColumns()
                .get("x")
                .toFloatArray())
        .containsExactly(1.5f, 70.2f);
    assertThat(
            run(GraphImport.of(pairs, edges).decimalCommas(false))
                .nodeColumns()
                .get("x")
                .toFloatArray())
        .containsExactly(1, 5, 70, 2);
  }

  @Test
  void anEndThatNoFlagNamesIsFoundByItsName() throws IOException {
    Path edges = file("source,weight,target/a,1,b");
    assertThat(run(GraphImport.of(Table.edges(edges).source("source"))).edges())
        .containsExactly("a>b");
    assertThat(run(GraphImport.of(Table.edges(edges).source("target"))).edges())
        .containsExactly("b>a");
  }

  @Test
  void featuresAddUpAndLeaveOutWhatIsSkippedAndNeverHoldTheLabelOrKey() throws IOException {
    String table = "id,p,q,r,s/a,1,2,3,4";
    assertThat(
            nodeColumn("x", table, nodes -> nodes.features("s").features("p..r").skip("q"))
                .toFloatArray())
        .containsExactly(4, 1, 3);
    assertThatThrownBy(() -> nodeColumn("x", table, nodes -> nodes.features("p..s").label("s")))
        .hasMessageContaining("\"s\" is in a vector, and is also");
    assertThatThrownBy(() -> nodeColumn("x", table, nodes -> nodes.features("1..2")))
        .hasMessageContaining("\"id\" is in a vector, and is also");
  }

  @Test
  void spellingsOfMissingAreNoClassAndCodesAreNotMerged() throws IOException {
    assertThat(
            nodeColumn("y", "id,kind/a,rose/b,NA/c,iris", nodes -> nodes.label("kind"))
                .toLongArray())
        .containsExactly(1, -1, 0);
    assertThat(
            nodeColumn("zip", "id,zip/a,007/b,7", nodes -> nodes.categories("zip"))
                .type()
                .classes())
        .containsExactly("007", "7");
    assertThat(
            nodeColumn("v", "id,v/a,3.1/b,3.10", nodes -> nodes.categories("v")).type().classes())
        .containsExactly("3.1", "3.10");
    assertThat(nodeColumn("v", "id,v/a,`[16777217, 2]`", nodes -> nodes).toLongArray())
        .containsExactly(16_777_217, 2);
  }

  @ParameterizedTest
  @CsvSource({
    "31.02.2020, dd.MM.yyyy, dateFormat",
    "01.02.2020 03:04, dd.MM.yyyy hh:mm, dateFormat",
    "20190501, , yyyyMMdd"
  })
  void aDateIsNeverBentToFit(String cell, String format, String advice) throws IOException {
    GraphImport files = GraphImport.of(Table.edges(file("src,dst,at/a,b," + cell)).time("at"));
    Optional.ofNullable(format).ifPresent(files::dateFormat);
    assertThatThrownBy(() -> run(files)).hasMessageContaining(advice);
  }

  @Test
  void columnsOfTwoTablesMeetInAnyCaseAndGapsAreReported() throws IOException {
    Imported graph =
        run(
            GraphImport.of(
                Table.edges(file("src,dst,w,f/a,b,1,9")).features("f"),
                Table.edges(file("SRC,DST,W/b,c,2"))));
    assertThat(graph.edgeColumns().get("w").toLongArray()).containsExactly(1, 2);
    assertThat(graph.notices())
        .anyMatch(notice -> notice.contains("1 rows that no table gives are 0"));
  }

  @Test
  void masksGiveSplits() throws IOException {
    Imported graph =
        run(
            GraphImport.of(
                Table.nodes(file("id,train_mask,valid_mask/a,True,0/b,False,1/c,True,0")),
                Table.edges(file("a,b"))));
    assertThat(graph.info().nodeTypes().get("node").splits())
        .isEqualTo(Map.of("train", 2L, "val", 1L));
  }
}
