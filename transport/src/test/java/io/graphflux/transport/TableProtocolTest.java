package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.SeedTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.TimeStampMilliVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Seed tables as another HTTP client, with Arrow's own writer, sends them. */
class TableProtocolTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Frame ROWS =
      Frame.of(
          3,
          Map.of(
              "key", Column.of(List.of("5", "19", "5")),
              "bought", Column.of(new boolean[] {true, false, true}),
              "seen",
                  Column.of(
                      ColumnType.time(TimeUnit.MILLISECONDS),
                      Column.of(new long[] {10, 20, 30}).buffer())));
  private static final String HASH = SeedTable.of(ROWS).hash();
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  private final Graph graph = RandomGraphs.communities(100, 6, 4, 2, 1);
  private final Worker worker = Worker.start(graph, 0);

  @AfterEach
  void stopWorker() {
    worker.close();
  }

  private HttpResponse<String> ask(String method, String path, byte[] body) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://" + worker.address() + path))
            .timeout(Duration.ofSeconds(30))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private void assertRefused(byte[] body, int status, String cause) throws Exception {
    HttpResponse<String> response = ask("PUT", "/v1/tables/" + HASH, body);
    assertThat(Json.parse(response.body().getBytes(UTF_8)).get("cause").text()).contains(cause);
    assertThat(response.statusCode()).isEqualTo(status);
  }

  /** {@link #ROWS} in batches of two rows, none and one, with Arrow's packed booleans. */
  private static byte[] writtenByArrow() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator();
        VarCharVector keys = new VarCharVector("key", allocator);
        BitVector bought = new BitVector("bought", allocator);
        TimeStampMilliVector seen = new TimeStampMilliVector("seen", allocator);
        VectorSchemaRoot root = VectorSchemaRoot.of(keys, bought, seen);
        ArrowStreamWriter writer = new ArrowStreamWriter(root, null, out)) {
      int first = 0;
      for (int rows : new int[] {2, 0, 1}) {
        root.allocateNew();
        for (int row = 0; row < rows; row++, first++) {
          keys.setSafe(row, ROWS.column("key").getText(first).getBytes(UTF_8));
          bought.setSafe(row, (int) ROWS.column("bought").getLong(first));
          seen.setSafe(row, ROWS.column("seen").getLong(first));
        }
        root.setRowCount(rows);
        writer.writeBatch();
      }
    }
    return out.toByteArray();
  }

  /** One column whose header claims {@code rows}, over a body of {@code bytes} zeros. */
  private static byte[] claiming(Field field, long rows, long bytes) throws IOException {
    IpcHeader header = new IpcHeader(rows);
    header.addArray(rows);
    header.addBuffer(bytes);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(IpcFraming.schemaMessage(new Schema(List.of(field)), 0));
    out.write(header.toBytes());
    out.write(new byte[(int) header.bodyLength()]);
    return out.toByteArray();
  }

  @Test
  void aPlanIsUnknownUntilItsTableHasBeenPut() throws Exception {
    byte[] plan = Plan.nodes().seedTable(ROWS).batchSize(2).toJson().getBytes(UTF_8);
    assertThat(ask("POST", "/v1/plans", plan).statusCode()).isEqualTo(404);
    assertThat(ask("PUT", "/v1/tables/" + HASH, writtenByArrow()).body())
        .contains(HASH, "\"rows\":3");
    assertThat(ask("POST", "/v1/plans", plan).body()).contains("\"batches\":2", "\"notices\":[]");
  }

  @Test
  void theHashIsTheOneThatTheDocsDescribe() throws Exception {
    ByteBuffer bytes = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN).putLong(3);
    Consumer<String> text = value -> bytes.putLong(value.length()).put(value.getBytes(UTF_8));
    List.of("bought", "bool").forEach(text);
    bytes.put(new byte[] {1, 0, 1});
    List.of("key", "text", "5", "19", "5", "seen", "int64 (milliseconds)").forEach(text);
    MessageDigest sha = MessageDigest.getInstance("SHA-256");
    sha.update(bytes.putLong(10).putLong(20).putLong(30).flip());
    assertThat(HASH).isEqualTo(HexFormat.of().formatHex(sha.digest(), 0, 16));
  }

  @Test
  void aTableThatIsNotWhatItClaimsIsRefused() throws Exception {
    Field key = ArrowFields.toField("key", INT64);
    assertRefused(claiming(key, 2, 16), 400, "hash is");
    assertRefused(claiming(key, 30_000_000, 16), 400, "\"key\" is shorter than its rows");
    assertRefused(claiming(key, 1L << 40, 16), 400, "rows");
    assertRefused(claiming(key, -1, 16), 400, "rows");
    assertRefused(
        claiming(Field.nullable("key", new ArrowType.Decimal(9, 2, 128)), 1, 16), 400, "Decimal");
    assertRefused(
        claiming(
            new Field("key", FieldType.nullable(ArrowType.List.INSTANCE), List.of(key)), 1, 16),
        400,
        "nested");
    assertRefused("key\n5\n19\n".getBytes(UTF_8), 400, "not an Arrow IPC stream");
    assertRefused(new byte[0], 400, "not an Arrow IPC stream");
    assertRefused(Arrays.copyOf(writtenByArrow(), 500), 400, "cut short");
    assertThat(ask("GET", "/v1/tables/" + HASH, new byte[0]).statusCode()).isEqualTo(405);
  }

  @Test
  void nullsAreRefused() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator();
        BigIntVector keys = new BigIntVector("key", allocator);
        VectorSchemaRoot root = VectorSchemaRoot.of(keys);
        ArrowStreamWriter writer = new ArrowStreamWriter(root, null, out)) {
      keys.setSafe(1, 7);
      root.setRowCount(2);
      writer.writeBatch();
    }
    assertRefused(out.toByteArray(), 400, "\"key\" has nulls");
  }

  @Test
  void aDamagedStreamIsRefusedOrIsStillTheTable() throws Exception {
    byte[] whole = writtenByArrow();
    Random random = new Random(3);
    Set<Integer> statuses = new HashSet<>();
    for (int at = 0; at < whole.length; at += 1 + random.nextInt(3)) {
      byte[] damaged = whole.clone();
      damaged[at] = (byte) (random.nextBoolean() ? 0x7f : random.nextInt());
      statuses.add(ask("PUT", "/v1/tables/" + HASH, damaged).statusCode());
    }
    assertThat(statuses).containsExactlyInAnyOrder(200, 400);
  }

  @Test
  void packedBitsThatWouldUnpackPastTheLimitAreRefused() throws Exception {
    Field bits = Field.nullable("key", ArrowType.Bool.INSTANCE);
    byte[] once = claiming(bits, 8L * (17 << 20), 17 << 20);
    int schema = IpcFraming.schemaMessage(new Schema(List.of(bits)), 0).length;
    assertRefused(
        ByteBuffer.allocate(2 * once.length - schema)
            .put(once)
            .put(once, schema, once.length - schema)
            .array(),
        413,
        "at most 256.0 MiB");
  }

  @Test
  void aTablePastTheLimitIsRefusedBeforeItsBodyIsSent() throws IOException {
    assertThat(Request.answer(worker, "PUT /v1/tables/" + HASH, "", "Content-Length: 268435457"))
        .contains(" 413 ");
  }
}
