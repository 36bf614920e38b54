package io.graphflux.files;

import static io.graphflux.files.RawTables.read;
import static io.graphflux.files.RawTables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassCodesTest {
  private RawTables tables;

  @BeforeEach
  void start(@TempDir Path folder) {
    tables = new RawTables(folder);
  }

  private String classes(GraphImport files, String column) {
    return read(
        tables.store(files),
        graph -> graph.nodes().column(column).type().classes() + " " + rows(graph.nodes(), column));
  }

  @ParameterizedTest
  @CsvSource({
    "spam., spam, '\"spam.\" and \"spam\" differ only in case, width or a last point'",
    "Spam, spam, '\"Spam\" and \"spam\" differ only in letter case'",
    "\u00e9, e\u0301, '(U+00E9) and \"e\u0301\" (U+0301) differ only in Unicode composition'"
  })
  void namesThatLookAlikeAreRefusedUnlessMergedOrKept(String one, String other, String message) {
    Path file = tables.file("id,v/a," + one + "/b," + other);
    for (Function<Table, Table> use :
        List.<Function<Table, Table>>of(
            table -> table.label("v"),
            table -> table.categories("v"),
            table -> table.oneHot("v"))) {
      assertThatThrownBy(() -> tables.store(GraphImport.of(use.apply(Table.nodes(file)))))
          .hasMessageContainingAll("line 3", message, "similarNames(MERGE or KEEP)");
    }
    GraphImport both = GraphImport.of(Table.nodes(file).label("v"), Table.nodes(file).oneHot("v"));
    try (Graph merged = Store.open(tables.store(both.similarNames(SimilarNames.MERGE)));
        Graph kept = Store.open(tables.store(both.similarNames(SimilarNames.KEEP)))) {
      assertThat(rows(merged.nodes(), "y")).containsExactly("0", "0");
      assertThat(rows(merged.nodes(), "x")).containsExactly("1", "1");
      assertThat(rows(kept.nodes(), "y")).containsExactlyInAnyOrder("0", "1");
      assertThat(rows(kept.nodes(), "x")).containsExactlyInAnyOrder("1 0", "0 1");
    }
  }

  private GraphImport described(String cells, String keys) throws IOException {
    return GraphImport.of(
        Files.writeString(
            tables.fresh(".yaml"),
            "nodes: [{file: " + tables.file("id,v/" + cells) + ", " + keys + "}]"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          a,c/b,a/c,NA;  label: v;      {classes: [c, b, a]};                          y; [c, b, a] [0, 2, -1]
          a,c/b,;        categories: v; {dtype: int64, shape: [], classes: [a, b, c]}; v; [a, b, c] [2, -1]
          a,5.0/b,1;     label: v;      {classes: [1, 2, 5]};                          y; [1, 2, 5] [2, 0]
          a,spam/b,Spam; label: v;      {classes: [Spam, spam]};                       y; [Spam, spam] [1, 0]
          """)
  void declaredClassesKeepTheirCodes(
      String cells, String use, String type, String column, String expected) throws IOException {
    assertThat(classes(described(cells, use + ", types: {v: " + type + "}"), column))
        .isEqualTo(expected);
  }

  @Test
  void anImportLikeAStoreHasItsCodesAndRefusesAClassThatItLacks() throws IOException {
    Path first =
        tables.store(
            GraphImport.of(
                Table.nodes(tables.file("id,v,w/a,p,r/b,q,s")).label("v").categories("w")));
    GraphImport second = GraphImport.of(Table.nodes(tables.file("id,v,w/c,q,s")).label("v"));
    Path export = tables.fresh("");
    try (Graph graph = Store.open(tables.store(second))) {
      GraphExport.of(graph, ExportFormat.NPY).to(export);
    }
    assertThat(classes(second.like(first), "y")).isEqualTo("[p, q] [1]");
    assertThat(classes(second, "w")).isEqualTo("[r, s] [1]");
    assertThat(classes(GraphImport.of(export).like(first), "y")).isEqualTo("[p, q] [1]");
    GraphImport stranger = described("a,p/b,z", "label: v").like(first);
    assertThatThrownBy(() -> tables.store(stranger))
        .hasMessageContainingAll("line 3", "\"z\" is not one of the classes", "p, q");
  }
}
