package io.graphflux.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.TestDevice;
import io.graphflux.device.internal.Torch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What {@code examples/gpu} relies on: the recorded cases of the TorchScript text, and the
 * benchmark.
 */
@Tag("device")
class GpuToolsTest {
  private static final Path CASES =
      Path.of(System.getProperty("graphflux.checkout", ".."), "examples/gpu/cases.jsonl");

  private final NDManager manager = TestDevice.newManager();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  private static List<JsonNode> cases() throws IOException {
    return new ObjectMapper()
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(CASES.toFile())
        .readAll();
  }

  @Test
  void everyMethodOfTheScriptHasARecordedCase() throws IOException {
    try (InputStream script = Torch.class.getResourceAsStream("operations.torchscript")) {
      // PyTorch wants a forward, which nothing calls.
      List<String> methods =
          Pattern.compile("def (\\w+)\\(")
              .matcher(new String(script.readAllBytes(), UTF_8))
              .results()
              .map(method -> method.group(1))
              .filter(name -> !name.equals("forward"))
              .toList();
      assertThat(cases().stream().map(each -> each.get("method").asText()).distinct())
          .as(
              "Describe a method's inputs in examples/gpu/check_script.py, and run it with"
                  + " --record")
          .containsExactlyInAnyOrderElementsOf(methods);
    }
  }

  @Test
  void djlGivesWhatPythonsTorchRecorded() throws IOException {
    for (JsonNode recorded : cases()) {
      // PyTorch profiles a method's first calls, and then optimises it.
      for (int round = 0; round < 3; round++) {
        List<NDArray> results = run(recorded);
        String method = recorded.get("method").asText();
        assertThat(results).as(method).hasSize(recorded.get("results").size());
        for (int i = 0; i < results.size(); i++) {
          NDArray expected = tensor(recorded.get("results").get(i));
          assertThat(results.get(i).getDataType()).as(method).isEqualTo(expected.getDataType());
          assertThat(results.get(i).getShape()).as(method).isEqualTo(expected.getShape());
          assertThat(read(results.get(i)))
              .as(method)
              .containsExactly(read(expected), Offset.offset(1e-4));
        }
      }
    }
  }

  /**
   * The outputs, the inputs that were written to, and the gradients of the first output's sum of
   * squares.
   */
  private List<NDArray> run(JsonNode recorded) {
    List<NDArray> inputs = elements(recorded.get("inputs")).map(this::tensor).toList();
    List<NDArray> leaves =
        elements(recorded.get("gradients")).map(at -> inputs.get(at.asInt())).toList();
    leaves.forEach(leaf -> leaf.setRequiresGradient(true));
    Torch.Call call = Torch.of(recorded.get("method").asText(), inputs.toArray(NDArray[]::new));
    JsonNode numbers = recorded.get("numbers");
    List<NDArray> results = new ArrayList<>();
    try (var gradients = manager.getEngine().newGradientCollector()) {
      results.addAll(
          numbers.get(0).isDouble()
              ? List.of(
                  call.runWithFractions(
                      elements(numbers).mapToDouble(JsonNode::asDouble).toArray()))
              : call.runAll(elements(numbers).mapToLong(JsonNode::asLong).toArray()));
      if (!leaves.isEmpty()) {
        gradients.backward(results.get(0).square().sum());
      }
    }
    elements(recorded.get("writes")).forEach(at -> results.add(inputs.get(at.asInt())));
    leaves.forEach(leaf -> results.add(leaf.getGradient()));
    return results;
  }

  private NDArray tensor(JsonNode recorded) {
    String name = recorded.get("type").asText();
    DataType type =
        name.equals("bool") ? DataType.BOOLEAN : DataType.valueOf(name.toUpperCase(Locale.ROOT));
    Shape shape = new Shape(elements(recorded.get("shape")).mapToLong(JsonNode::asLong).toArray());
    return shape.size() == 0
        ? manager.zeros(shape, type)
        : manager
            .create(
                elements(recorded.get("values")).mapToDouble(JsonNode::asDouble).toArray(), shape)
            .toType(type, true);
  }

  private static double[] read(NDArray tensor) {
    return tensor.isEmpty()
        ? new double[0]
        : tensor.toType(DataType.FLOAT64, false).toDoubleArray();
  }

  private static Stream<JsonNode> elements(JsonNode array) {
    return IntStream.range(0, array.size()).mapToObj(array::get);
  }

  @Test
  void theBenchmarkHasALineForEveryTransformAndAggregation() {
    List<String> lines = new ArrayList<>();
    TransformBenchmark.run(manager, 80, 1, lines::add);
    List<String> transforms =
        Stream.of(Transform.class.getMethods())
            .filter(method -> method.getReturnType() == Transform.class)
            .map(method -> method.getName())
            .filter(name -> !name.equals("of") && !name.equals("then"))
            .toList();
    assertThat(lines.get(0)).startsWith(manager.getDevice() + ", 80 nodes");
    assertThat(lines.stream().map(line -> line.split(" ")[0]))
        .containsAll(transforms)
        .contains("sum", "mean", "max", "weightedSum");
  }
}
