package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandTest {
  @TempDir Path folder;
  private Path store;

  @BeforeEach
  void importPeople() throws IOException {
    store = folder.resolve("people");
    Path nodes =
        Files.writeString(
            folder.resolve("nodes.csv"),
            "id,age,height,team,score\nann,30,1.5,red,\nbob,40,2,blue,7\ncy,50,1.75,red,1\n");
    Path edges = Files.writeString(folder.resolve("edges.csv"), "src,dst\ncy,bob\nbob,ann\n");
    Call.output(
        "import --edges", edges, "--nodes", nodes, "--features age,height --label team", store);
  }

  @Test
  void infoGivesTotalsTypesAndVersion() {
    assertThat(
            Call.output("info --json", store)
                .replaceFirst("0-[0-9a-f]{32}", "V")
                .replace('"', '\''))
        .isEqualToIgnoringWhitespace(
            """
            {'version': 'V', 'nodes': 3, 'edges': 2, 'graphs': 1,
             'node_types': {'node': {'count': 3, 'columns': {
               'key': {'dtype': 'text', 'shape': []}, 'x': {'dtype': 'float32', 'shape': [2]},
               'y': {'dtype': 'int64', 'shape': [], 'classes': ['blue', 'red']},
               'score': {'dtype': 'float64', 'shape': []}}, 'splits': {}}},
             'edge_types': {'node:edge:node': {'count': 2, 'columns': {}, 'splits': {}}}}
            """);
  }

  @Test
  void aLineOfJsonHasPygsFieldsAndAlwaysTheKeys() {
    assertThat(Call.output("sample", store, "--keys ann --fanout -1").replace('"', '\''))
        .isEqualToIgnoringWhitespace(
            """
            {'epoch': 0, 'number': 0, 'filler': false,
             'nodes': {'node': {'n_id': [0, 1], 'key': ['ann', 'bob'], 'batch_size': 1, 'num_sampled_nodes': [1, 1],
                                'score': [null, 7.0], 'x': [[30.0, 1.5], [40.0, 2.0]], 'y': [1, 0]}},
             'edges': {'node:edge:node': {'edge_index': [[1], [0]], 'e_id': [1], 'num_sampled_edges': [1]}},
             'seeds': {'input_id': [0]}}
            """);
    assertThat(Call.output("sample", store, "--columns none"))
        .contains("\"key\"")
        .doesNotContain("e_id", "\"x\"");
  }

  @Test
  void epochsAndLimitBoundTheStream() {
    assertThat(
            Call.output("sample", store, "--format digest --batch-size 2 --epochs 3 --limit 5")
                .lines())
        .allMatch(line -> line.matches("\\d:\\d [0-9a-f]{32}"))
        .extracting(line -> line.substring(0, 3))
        .containsExactly("0:0", "0:1", "1:0", "1:1", "2:0");
    assertThat(Call.output("sample", store, "--format digest --batch-size 2 --drop-last").lines())
        .hasSize(1);
  }

  @Test
  void aPlanFileMeansWhatItsFlagsDo() throws IOException {
    Path plan =
        Files.writeString(
            folder.resolve("plan.json"),
            Plan.nodeKeys(List.of("bob", "ann", "bob"))
                .fanout(3)
                .replace(true)
                .batchSize(2)
                .noShuffle()
                .toJson());
    assertThat(Call.output("sample", store, "--plan", plan))
        .isEqualTo(
            Call.output(
                "sample",
                store,
                "--keys bob,ann,bob --fanout 3 --replace --batch-size 2 --no-shuffle"));
  }

  @Test
  void arrowsOwnReaderReadsARunOfSamples() throws IOException {
    byte[] stream =
        Call.of("sample", store, "--format arrow --batch-size 1 --no-shuffle --columns key")
            .bytes();
    List<String> keys = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        ArrowStreamReader reader =
            new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
      while (reader.loadNextBatch()) {
        keys.add(
            reader
                .getVectorSchemaRoot()
                .getVector("nodes/node/key")
                .getObject(0)
                .toString()
                .replace("\"", ""));
      }
    }
    assertThat(keys).containsExactly("[ann,bob,cy]", "[bob,cy]", "[cy]");
  }

  @Test
  void afterASplitTheSeedsAreTrain() {
    assertThat(Call.output("split", store, "--train 0.34 --val 0.33"))
        .isEqualTo("node: train 1, val 1, test 1\n");
    assertThat(Call.json("sample", store).get("nodes").get("node").get("batch_size").int32())
        .isEqualTo(1);
    assertThat(
            Call.json("sample", store, "--seeds all")
                .get("nodes")
                .get("node")
                .get("batch_size")
                .int32())
        .isEqualTo(3);
  }

  @Test
  void benchEndsAfterOneEpochIfAsked() {
    Json report = Call.json("bench", store, "--one-epoch --seconds 9999 --json");
    assertThat(report.get("nodes_per_batch").int32()).isEqualTo(3);
    assertThat(report.get("gather").text()).matches("java.*|native.*");
  }

  @Test
  void benchCountsWhatTheBatchesHold() throws IOException {
    JsonNode report =
        new ObjectMapper()
            .readTree(
                Call.output("bench", store, "--seconds 0.2 --warm-up 0 --memory 1MiB --json"));
    assertThat(report.get("nodes_per_batch").asInt()).isEqualTo(3);
    assertThat(report.get("edges_per_batch").asInt()).isEqualTo(2);
    assertThat(report.get("edges_per_s").asDouble())
        .isBetween(
            2 * report.get("batches_per_s").asDouble() - 1,
            2 * report.get("batches_per_s").asDouble() + 1);
    assertThat(report.get("peak_batch_bytes").asLong()).isBetween(1L, 1L << 20);
    assertThat(report.get("bytes_per_s").asDouble()).isPositive();
    assertThat(report.get("first_batch_s").asDouble()).isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
                                                  | 2 | The commands are demo, import
          smaple STORE                            | 2 | Did you mean sample?
          sample                                  | 2 | Give either a STORE or --workers
          sample STORE --fanout 2,x               | 2 | --fanout
          sample STORE --fanout -2                | 2 | --fanout
          sample STORE --batch-size 0             | 2 | --batch-size
          sample STORE --threads 0                | 2 | --threads
          sample STORE --window -1                | 2 | --window
          sample STORE --epochs 0                 | 2 | --epochs
          sample STORE --memory lots              | 2 | --memory
          sample STORE --memory 100               | 1 | A batch needs
          sample STORE --fanout 2000000000 --replace | 1 | Lower --fanout
          sample STORE --columns x,z              | 2 | There is no column "z". There are: e_id, key, score, x, y.
          sample STORE --seeds val                | 2 | There is no split "val"
          sample STORE --node-type paper          | 2 | There is no node type "paper"
          sample STORE --keys ann,dee             | 2 | Seed "dee" is not a key
          sample STORE --keys ann --seeds all     | 2 | only one of
          sample STORE --plan FOLDER/edges.csv    | 2 | edges.csv: not valid JSON at line 1
          sample STORE --plan FOLDER/none.json    | 1 | none.json: no such file
          sample --workers nowhere                | 2 | HOST:PORT
          info FOLDER/none                        | 1 | There is no store at
          info FOLDER                             | 1 | it has no graph.json
          split STORE --train 0.8 --val 0.3       | 2 | at most 1
          split STORE --train 0.5 --per-class 1   | 2 | not both
          split STORE --per-class 1               | 2 | Class "blue" has 1 nodes
          import FOLDER/edges.csv STORE           | 1 | already a store
          import FOLDER/edges.csv FOLDER          | 1 | holds other files
          import FOLDER/none.csv FOLDER/new       | 1 | none.csv: no such file
          import FOLDER FOLDER/new                | 1 | none of the known formats
          import FOLDER/edges.csv FOLDER/new --label 3 | 2 | --nodes
          serve STORE --port 70000                | 2 | --port
          serve STORE --host 0.0.0.0              | 2 | --insecure
          train STORE --columns x                 | 2 | x and y
          train STORE --eval-fanout -1            | 2 | --eval-fanout
          train STORE --dropout 1                 | 2 | --dropout
          bench STORE --seconds 0                 | 2 | --seconds
          bench STORE --drop-last                 | 2 | no batches
          """)
  void badInputGetsOneLineAndANonZeroStatus(String line, int status, String cause) {
    Call call =
        Call.of(
            Arrays.stream(Objects.toString(line, "").split(" "))
                .map(
                    word ->
                        word.equals("STORE")
                            ? store
                            : word.startsWith("FOLDER")
                                ? Path.of(word.replace("FOLDER", folder.toString()))
                                : word)
                .toArray());
    assertThat(call.err()).hasLineCount(1).startsWith("graphflux: ").contains(cause);
    assertThat(call.status()).isEqualTo(status);
    assertThat(call.bytes()).isEmpty();
  }
}
