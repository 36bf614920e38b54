package io.graphflux.files.internal.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.GraphImport;
import io.graphflux.files.Table;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnarTablesTest {
  @TempDir Path folder;
  private final List<String> notices = new ArrayList<>();

  @Test
  void parquetKeepsItsTypes() throws SQLException {
    Path file =
        parquet(
            "nodes.dat",
            "SELECT 7 AS id, 65535::USMALLINT u, 1.25::DECIMAL(9, 2) d, true b, '007' s, [[1, 2],"
                + " [3, 4]] m, DATE '1970-01-02' AS day, TIMESTAMPTZ '1970-01-01 01:00:05+01' AS"
                + " moment");
    try (Graph graph = imported(Table.nodes(file))) {
      Frame nodes = graph.nodes();
      assertThat(nodes.columns().values().stream().map(column -> column.type().toString()))
          .containsExactly(
              "int64",
              "int32",
              "float64",
              "bool",
              "text",
              "int32[2, 2]",
              "int64 (seconds)",
              "int64 (seconds)");
      assertThat(Stream.of("key", "u", "day", "moment").map(name -> nodes.column(name).getLong(0)))
          .containsExactly(7L, 65535L, 86400L, 5L);
      assertThat(nodes.column("d").getDouble(0)).isEqualTo(1.25);
      assertThat(nodes.column("s").getText(0)).isEqualTo("007");
      assertThat(nodes.column("m").toIntArray()).containsExactly(1, 2, 3, 4);
    }
  }

  @Test
  void nullsAreMissingAndReported() throws SQLException {
    Path file = parquet("n", "FROM (VALUES (1, NULL, NULL), (2, 5, [1, NULL])) t(id, n, v)");
    try (Graph graph = imported(Table.nodes(file))) {
      assertThat(graph.nodes().column("n").toIntArray()).containsExactly(-1, 5);
      assertThat(graph.nodes().column("v").toIntArray()).containsExactly(-1, -1, 1, -1);
    }
    assertThat(notices).hasSize(4).anyMatch(line -> line.contains("1 nulls inside lists"));
  }

  @Test
  void numbersAndListsJoinIntoFeatures() throws SQLException {
    Path file = parquet("n", "SELECT 'a' AS id, [0.5, 2]::DOUBLE[] v, 3 n");
    try (Graph graph = imported(Table.nodes(file).features("v,n"))) {
      assertThat(graph.nodes().column("x").toFloatArray()).containsExactly(0.5f, 2, 3);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[1, 2]|[3]|row 2, column 2 (v): it has 1 values",
        "[[1, 2], [3, 4]]|[[1], [2, 3, 4]]|row 2, column 2 (v): its sublists",
        "1::UBIGINT|18446744073709551615::UBIGINT|row 2, column 2 (v): \"18446744073709551615\" is"
            + " not",
        "{a: 1}|{a: 2}|column 2 (v): a graph cannot hold its type, Struct",
        "['a']|['b']|column 2 (v): a graph cannot hold its type, List of Utf8"
      })
  void aColumnThatDoesNotFitIsNamedAndCanBeSkipped(String first, String second, String message)
      throws SQLException {
    Path file = parquet("n", "FROM (VALUES (1, " + first + "), (2, " + second + ")) t(id, v)");
    assertThatThrownBy(() -> imported(Table.nodes(file)))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(message, "skip");
    try (Graph graph = imported(Table.nodes(file).skip("v"))) {
      assertThat(graph.nodes().columns()).containsOnlyKeys("key");
    }
  }

  @Test
  void partsAreReadInNameOrderWithoutMarkers() throws SQLException, IOException {
    Path parts = Files.createDirectory(folder.resolve("day=1"));
    parquet("day=1/part-1", "SELECT 3 a, 1 b");
    parquet("day=1/part-0", "SELECT 1 a, 2 b");
    Files.createFile(parts.resolve("_SUCCESS"));
    Files.writeString(parts.resolve(".part-0.crc"), "x");
    try (Graph graph = imported(Table.edges(parts))) {
      assertThat(graph.nodes().column("key").toLongArray()).containsExactly(1, 2, 3);
      assertThat(graph.edges().columns()).isEmpty();
    }
    parquet("day=1/part-2", "SELECT 1 a, 2 c");
    assertThatThrownBy(() -> imported(Table.edges(parts)))
        .hasMessageContaining("part-2 has the columns a, c");
    Files.writeString(parts.resolve("notes.txt"), "x");
    assertThatThrownBy(() -> imported(Table.edges(parts)))
        .hasMessageContaining("neither Parquet nor Arrow");
  }

  @Test
  void partitionsGiveColumns() throws SQLException {
    Path table = folder.resolve("table");
    try (Connection database = DuckDb.connect();
        Statement statement = database.createStatement()) {
      statement.execute(
          "COPY (FROM (VALUES (1, 1, 'a+b c/d=é'), (2, 2, NULL), (3, 2, 'x')) t(id, day, place)) TO"
              + " "
              + DuckDb.target(table)
              + " (FORMAT parquet, PARTITION_BY (day, place))");
    }
    try (Graph graph = imported(Table.nodes(table))) {
      Frame nodes = graph.nodes();
      assertThat(
              LongStream.range(0, 3)
                  .mapToObj(
                      row ->
                          nodes.column("key").getLong(row)
                              + " "
                              + nodes.column("day").getLong(row)
                              + " "
                              + nodes.column("place").getText(row)))
          .containsExactly("1 1 a+b c/d=é", "2 2 ", "3 2 x");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/0.json, Delta Lake",
    ".hoodie/hoodie.properties, Hudi",
    "metadata/v1.metadata.json, Iceberg"
  })
  void aTableWhoseFilesHoldDeletedRowsIsRefused(String log, String format)
      throws SQLException, IOException {
    Path table = folder.resolve("table");
    Files.createDirectories(table.resolve(log).getParent());
    Files.createFile(table.resolve(log));
    parquet("table/part-0.parquet", "SELECT 1 a, 2 b");
    assertThatThrownBy(() -> GraphImport.of(table).into(folder.resolve("store")))
        .hasMessageContaining(format);
  }

  @Test
  void filesOfPyarrowKeepSmallDecimalsAndNamesThatDifferInCase() {
    Path written = Path.of("src/test/resources/tables");
    try (Graph graph = imported(Table.nodes(written.resolve("small-decimals.arrow")))) {
      assertThat(graph.nodes().column("key").toLongArray()).containsExactly(7, 8);
      assertThat(graph.nodes().column("price").toFloatArray()).containsExactly(-1.25f, Float.NaN);
      assertThat(graph.nodes().column("pair").toFloatArray())
          .containsExactly(0.5f, 1.5f, 0.5f, 1.5f);
    }
    try (Graph graph = imported(Table.nodes(written.resolve("two-cases.parquet")))) {
      assertThat(Stream.of("X", "x").map(name -> graph.nodes().column(name).getLong(0)))
          .containsExactly(2L, 3L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a*", "a?", "a[b]", "a'); --"})
  void aFileNameIsNeitherAPatternNorSql(String name) throws SQLException {
    parquet("ab", "SELECT 1 id");
    try (Graph graph = imported(Table.nodes(parquet(name, "SELECT 2 id")))) {
      assertThat(graph.nodes().column("key").toLongArray()).containsExactly(2);
    }
  }

  @Test
  void anOldFeatherFileIsToldHowToBeSaved() throws IOException {
    Path file = Files.writeString(folder.resolve("old"), "FEA1\0\0\0\0");
    assertThatThrownBy(() -> imported(Table.nodes(file))).hasMessageEndingWith("as version 2.");
  }

  @Test
  void textThatStartsLikeParquetIsText() throws IOException {
    assertThat(
            ColumnarTables.recognises(Files.writeString(folder.resolve("genes"), "PAR1\tTP53\n")))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({"true,NO_COMPRESSION", "false,NO_COMPRESSION", "true,LZ4_FRAME", "false,ZSTD"})
  void arrowFilesAndStreamsAreReadWithTheirDictionaries(boolean asFile, CodecType codec)
      throws IOException {
    try (Graph graph = imported(Table.nodes(arrow(asFile, codec)))) {
      assertThat(graph.nodes().column("key").toLongArray())
          .containsExactly(4294967295L, 4294967294L);
      assertThat(graph.nodes().column("colour").getText(1)).isEqualTo("red");
    }
  }

  @Test
  void damagedFilesGiveOneLineOrAGraph() throws IOException, SQLException {
    Random random = new Random(1);
    Path parquet = parquet("p", "SELECT range id, [range, 1] v, 'a' || range s FROM range(50)");
    for (Path whole :
        List.of(parquet, arrow(true, CodecType.NO_COMPRESSION), arrow(false, CodecType.ZSTD))) {
      byte[] bytes = Files.readAllBytes(whole);
      Path damaged =
          Files.write(folder.resolve("damaged"), Arrays.copyOf(bytes, bytes.length - 20));
      assertThatThrownBy(() -> imported(Table.nodes(damaged)))
          .hasMessageContaining("damaged or cut short");
      for (int trial = 0; trial < 30; trial++) {
        byte[] changed = bytes.clone();
        changed[8 + random.nextInt(bytes.length - 8)] ^= (byte) (1 << random.nextInt(8));
        Files.write(damaged, changed);
        try {
          imported(Table.nodes(damaged)).close();
        } catch (GraphFluxException e) {
          assertThat(e).hasMessageContaining("damaged").hasMessageNotContaining("\n");
        }
      }
    }
  }

  private Path parquet(String name, String query) throws SQLException {
    Path file = folder.resolve(name);
    try (Connection database = DuckDb.connect();
        Statement statement = database.createStatement()) {
      statement.execute("COPY (" + query + ") TO " + DuckDb.target(file) + " (FORMAT parquet)");
    }
    return file;
  }

  /** Two batches of one row each. */
  private Path arrow(boolean asFile, CodecType codec) throws IOException {
    Path file = folder.resolve("arrow-" + asFile);
    ArrowType.Int unsigned = new ArrowType.Int(Integer.SIZE, false);
    DictionaryEncoding encoding = new DictionaryEncoding(0, false, unsigned);
    Schema schema =
        new Schema(
            List.of(
                Field.nullable("id", unsigned),
                new Field("colour", new FieldType(true, unsigned, encoding), List.of())));
    try (BufferAllocator allocator = new RootAllocator();
        FieldVector colours = Column.of(List.of("red", "blue")).toArrow("colours", allocator);
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator);
        FileChannel out =
            FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      MapDictionaryProvider provider = new MapDictionaryProvider(new Dictionary(colours, encoding));
      CompressionCodec.Factory codecs =
          codec == CodecType.NO_COMPRESSION
              ? NoCompressionCodec.Factory.INSTANCE
              : CommonsCompressionFactory.INSTANCE;
      try (ArrowWriter writer =
          asFile
              ? new ArrowFileWriter(
                  batch, provider, out, Map.of(), IpcOption.DEFAULT, codecs, codec)
              : new ArrowStreamWriter(batch, provider, out, IpcOption.DEFAULT, codecs, codec)) {
        for (int row = 0; row < 2; row++) {
          batch.allocateNew();
          ((UInt4Vector) batch.getVector(0)).setSafe(0, -1 - row);
          ((UInt4Vector) batch.getVector(1)).setSafe(0, 1 - row);
          batch.setRowCount(1);
          writer.writeBatch();
        }
      }
    }
    return file;
  }

  private Graph imported(Table table) {
    Path store = folder.resolve(".store-" + UUID.randomUUID());
    GraphImport.of(table).notices(notices::add).into(store);
    return Store.open(store);
  }
}
