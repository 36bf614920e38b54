package io.graphflux.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares both kinds of index with what PyG's {@code Index} gave. */
@Tag("device")
class GoldenIndexTest {
  private static final int CASES = 153;

  /** A dim_size of 0 that counts as none, and a product, which is no operation of an index. */
  private static final Set<Integer> LEFT_OUT = Set.of(15, 148);

  /** PyG shrinks below the values, or wraps around. */
  private static final Set<Integer> WRONGLY_ACCEPTED = Set.of(29, 30, 43, 152);

  /** Sums with a float that PyG refuses in place, and the cases of their copying forms. */
  private static final Map<Integer, Integer> COPYING_FORMS = Map.of(129, 113, 137, 121);

  private static final Path FILE =
      Path.of(System.getProperty("graphflux.checkout", ".."), "../shared/golden/index.json");
  private static JsonNode cases;

  @BeforeEach
  void readTheRecording() throws IOException {
    assumeTrue(Files.exists(FILE), "PyG's reference outputs are not at " + FILE);
    if (cases == null) {
      cases = new ObjectMapper().readTree(FILE.toFile()).get("cases");
      assertThat(cases).hasSize(CASES);
    }
  }

  static Stream<Arguments> recordedCases() {
    return IntStream.range(0, CASES)
        .filter(id -> !LEFT_OUT.contains(id))
        .boxed()
        .flatMap(id -> Stream.of(Arguments.of(id, "arrow"), Arguments.of(id, "device")));
  }

  @ParameterizedTest(name = "case {0} on {1}")
  @MethodSource("recordedCases")
  void valuesAgreeWithPygAndMetadataIsTrueAndNoLess(int id, String home) {
    try (IndexKind<?, ?> kind = IndexKind.named(home)) {
      new Case<>(kind, cases.get(id)).check();
    }
  }

  private static long[] longs(JsonNode json) {
    return json.isNumber()
        ? new long[] {json.asLong()}
        : IntStream.range(0, json.size())
            .mapToObj(i -> longs(json.get(i)))
            .flatMapToLong(Arrays::stream)
            .toArray();
  }

  private static ElementType type(JsonNode json) {
    return ElementType.valueOf(json.get("dtype").asText().toUpperCase(Locale.ROOT));
  }

  private record Case<I extends AbstractIndex<I, V>, V>(IndexKind<I, V> kind, JsonNode json) {
    void check() {
      int id = json.get("id").asInt();
      JsonNode output = cases.get(COPYING_FORMS.getOrDefault(id, id)).get("output");
      if (json.has("plain_tensor_values")) {
        I result = run();
        assertThat(result.toArray()).isEqualTo(longs(json.get("plain_tensor_values")));
        assertThat(result.type()).isEqualTo(type(json.get("input")));
        assertThat(result.isSorted() && result.dimSize().isPresent()).isTrue();
        kind.checkClaims(result);
      } else if (output.get("kind").asText().equals("error") || WRONGLY_ACCEPTED.contains(id)) {
        assertThatThrownBy(this::run)
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageNotContaining("\n");
      } else if (type(output) == ElementType.FLOAT32) {
        checkFloats(output);
      } else {
        I result = run();
        assertThat(result.toArray()).isEqualTo(longs(output.get("values")));
        assertThat(result.type()).isEqualTo(type(output));
        checkMetadata(result, output);
        kind.checkClaims(result);
      }
    }

    private void checkFloats(JsonNode output) {
      I index = index(json.get("input"));
      assertThatThrownBy(() -> index.to(ElementType.FLOAT32)).hasMessageContaining("values()");
      float[] plain = kind.floats(index.values());
      double shift = json.at("/args/other").asDouble() * (op().startsWith("sub") ? -1 : 1);
      assertThat(IntStream.range(0, plain.length).mapToObj(i -> plain[i] + shift).toList())
          .isEqualTo(output.get("values").valueStream().map(JsonNode::asDouble).toList());
    }

    private void checkMetadata(I result, JsonNode pyg) {
      String wrong = json.get("pyg_false").toString();
      if (pyg.hasNonNull("dim_size") && !wrong.contains("dim_size")) {
        assertThat(result.dimSize()).hasValue(pyg.get("dim_size").asLong());
      }
      if (pyg.path("is_sorted").asBoolean() && !wrong.contains("is_sorted")) {
        assertThat(result.isSorted()).as("sorted").isTrue();
      }
      if (pyg.hasNonNull("indptr")) {
        assertThat(result.hasIndptr()).as("cached").isTrue();
        assertThat(kind.plain(result.indptr()).toArray()).isEqualTo(longs(pyg.get("indptr")));
      }
      if (pyg.hasNonNull("cat_metadata")) {
        JsonNode parts = pyg.get("cat_metadata");
        assertThat(
                result.parts().stream()
                    .map(
                        part ->
                            part.length() + " " + part.dimSize().orElse(-1) + " " + part.isSorted())
                    .toList())
            .isEqualTo(
                IntStream.range(0, parts.get("nnz").size())
                    .mapToObj(
                        i ->
                            parts.get("nnz").get(i)
                                + " "
                                + parts.get("dim_size").get(i).asLong(-1)
                                + " "
                                + parts.get("is_sorted").get(i))
                    .toList());
      }
    }

    private String op() {
      return json.get("op").asText();
    }

    private I run() {
      I index = index(json.get("input"));
      JsonNode args = json.get("args");
      JsonNode size = args.path("dim_size");
      return switch (op()) {
        case "construct" -> index;
        case "validate" -> index.validate();
        case "rewrap" -> kind.roundTrip(size.isNull() ? index : index.withDimSize(size.asLong()));
        case "fill_cache" -> index.fillCache();
        case "get_indptr" -> kind.plain(index.indptr());
        case "dim_resize" ->
            size.isNull() ? index.withoutDimSize() : index.dimResize(size.asLong());
        case "clone" -> index.copy();
        case "to" -> index.to(type(args));
        case "cat" -> index.cat(args.get("others").valueStream().map(this::index).toList());
        default -> rearrange(index, args);
      };
    }

    private I rearrange(I index, JsonNode args) {
      return switch (op()) {
        case "sort" -> sort(index, args.get("descending").asBoolean());
        case "flip" -> index.flip();
        case "index_select" -> index.indexSelect(kind.of(longs(args.get("positions")), true));
        case "getitem_positions" -> index.take(longs(args.get("positions")));
        case "narrow" -> index.narrow(args.get("start").asLong(), args.get("length").asLong());
        case "getitem_slice" ->
            index.slice(
                args.get("start").asLong(0),
                args.get("stop").asLong(Long.MAX_VALUE),
                args.get("step").asLong());
        case "getitem_mask" -> {
          boolean[] keep = new boolean[args.get("mask").size()];
          IntStream.range(0, keep.length)
              .forEach(i -> keep[i] = args.get("mask").get(i).asBoolean());
          yield index.mask(kind.bools(keep));
        }
        case "getitem_scalar" ->
            kind.of(new long[] {index.get(args.get("position").asLong())}, true);
        default -> calculate(index, args.get("other"), args.path("alpha").asLong(1));
      };
    }

    private I sort(I index, boolean descending) {
      AbstractIndex.Sorted<I> sorted = descending ? index.sortDescending() : index.sort();
      assertThat(sorted.permutation().toArray()).isEqualTo(longs(json.at("/output/perm")));
      kind.checkClaims(sorted.permutation());
      return sorted.index();
    }

    private I calculate(I index, JsonNode other, long alpha) {
      return switch (op()) {
        case "add" ->
            other.isNumber() ? index.add(other.asLong(), alpha) : index.add(index(other), alpha);
        case "sub" ->
            other.isNumber() ? index.sub(other.asLong(), alpha) : index.sub(index(other), alpha);
        // In place, the result has the first one's type.
        case "add_" ->
            (other.isNumber() ? index.add(other.asLong(), alpha) : index.add(index(other), alpha))
                .to(index.type());
        case "sub_" ->
            (other.isNumber() ? index.sub(other.asLong(), alpha) : index.sub(index(other), alpha))
                .to(index.type());
        case "radd" -> index(other).add(index, alpha);
        case "rsub" -> index(other).sub(index, alpha);
        default -> throw new AssertionError("No test knows the operation " + op());
      };
    }

    private I index(JsonNode given) {
      long[] values = longs(given.get("values"));
      I index =
          switch (type(given)) {
            case INT32, INT64 ->
                given.at("/values/0").isArray()
                    ? kind.view(Column.of(values, 1))
                    : kind.of(values, type(given) == ElementType.INT64);
            default ->
                kind.view(
                    Column.of(
                        ColumnType.of(type(given)),
                        ByteBuffer.allocate(values.length * type(given).bytes())));
          };
      if (given.path("plain").asBoolean()) {
        return index;
      }
      index =
          given.hasNonNull("dim_size") ? index.withDimSize(given.get("dim_size").asLong()) : index;
      index = given.path("is_sorted").asBoolean() ? index.markSorted() : index;
      return given.path("fill_cache").asBoolean() ? index.fillCache() : index;
    }
  }
}
