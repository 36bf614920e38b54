package io.graphflux.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;

class VariableTest {
  private static final long MIN = Long.MIN_VALUE;
  private static final long MAX = Long.MAX_VALUE;

  private final Random random = new Random(9);

  @Test
  void stateRoundTripsAndDrawsAlike() {
    for (int round = 0; round < 300; round++) {
      List<Variable> variables = IntStream.range(0, 7).mapToObj(this::any).toList();
      for (Variable variable : variables) {
        assertThat(Variable.fromJson(variable.toJson()))
            .isEqualTo(variable)
            .hasToString(variable.toString());
      }
      SearchSpace space = new SearchSpace(variables);
      SearchSpace restored = SearchSpace.fromJson(space.toJson());
      assertThat(restored).isEqualTo(space);
      assertThat(restored.defaults()).isEqualTo(space.defaults());
      assertThat(restored.draw(new Random(round))).isEqualTo(space.draw(new Random(round)));
    }
  }

  private Variable any(int kind) {
    String name = "v\"\né" + kind;
    int type = random.nextInt(4);
    List<Object> scalars = Stream.generate(() -> scalar(type)).limit(4).distinct().toList();
    int chosen = random.nextInt(scalars.size());
    long start = random.nextLong() | MIN;
    long step = 1 + (random.nextLong() >>> (2 + random.nextInt(62)));
    double low = random.nextGaussian() * Math.pow(10, random.nextInt(600) - 300);
    double width = Math.abs(low) * (0.1 + random.nextDouble());
    boolean closed = random.nextBoolean();
    return switch (kind) {
      case 0 -> new Fixed(name, scalars.get(0));
      case 1 -> new Bool(name, closed);
      case 2 -> new Choice(name, scalars, scalars.get(chosen));
      case 3 -> new Choice(name, List.of(List.of(), scalars), scalars);
      case 4 -> new IntRange(name, start, MAX, step, closed, start + step);
      case 5 -> new FloatRange(name, low, low + width, null, closed, low + width / 2);
      default -> new FloatRange(name, low, low + width, width / 7, closed, low + width / 7);
    };
  }

  private Object scalar(int type) {
    return switch (type) {
      case 0 -> List.of("true", "1", "", "a,\"b").get(random.nextInt(4));
      case 1 -> random.nextBoolean();
      case 2 -> random.nextLong() >> random.nextInt(64);
      default -> random.nextBoolean() ? random.nextGaussian() : (double) random.nextInt(3);
    };
  }

  @Test
  void wholeGridsAreThoseOfExactArithmetic() {
    long[] edges = {MIN, MIN + 1, -7, 0, 1, 12, MAX - 1, MAX};
    for (int round = 0; round < 500; round++) {
      int first = random.nextInt(edges.length - 1);
      long start = edges[first];
      BigInteger stop =
          BigInteger.valueOf(edges[first + 1 + random.nextInt(edges.length - first - 1)]);
      long step =
          stop.subtract(BigInteger.valueOf(start))
              .divide(BigInteger.valueOf(3 + random.nextInt(20)))
              .max(BigInteger.ONE)
              .longValueExact();
      boolean closed = random.nextBoolean();
      List<Object> expected =
          Stream.iterate(
                  BigInteger.valueOf(start),
                  point -> point.compareTo(stop) < (closed ? 1 : 0),
                  point -> point.add(BigInteger.valueOf(step)))
              .<Object>map(BigInteger::longValueExact)
              .toList();
      assertThat(new IntRange("n", start, stop.longValueExact(), step, closed).values())
          .hasValue(expected);
    }
  }

  @Test
  void floatGridsAreThoseOfDecimalArithmetic() {
    for (int round = 0; round < 1000; round++) {
      int scale = random.nextInt(9) - 2;
      int start = random.nextInt(2000) - 1000;
      int step = 1 + random.nextInt(30);
      int stop =
          start
              + step * (1 + random.nextInt(30))
              + (random.nextBoolean() ? 0 : random.nextInt(step));
      boolean closed = random.nextBoolean();
      Function<Integer, Double> decimal = digits -> BigDecimal.valueOf(digits, scale).doubleValue();
      List<Object> expected =
          Stream.iterate(start, point -> point < stop + (closed ? 1 : 0), point -> point + step)
              .<Object>map(decimal)
              .toList();
      assertThat(
              new FloatRange(
                      "x", decimal.apply(start), decimal.apply(stop), decimal.apply(step), closed)
                  .values())
          .hasValue(expected);
    }
  }

  @Test
  void aStepThatIsAFractionReachesTheStopOnce() {
    for (int parts = 1; parts < 200; parts++) {
      assertThat(new FloatRange("x", 0, 1, 1.0 / parts, false).values().orElseThrow())
          .hasSize(parts);
      assertThat(new FloatRange("x", 0, 1, 1.0 / parts, true).values().orElseThrow())
          .hasSize(parts + 1)
          .endsWith(1.0);
    }
    assertThat(new FloatRange("x", 0, 1, 0.1, false, 0.1 + 0.2).defaultValue()).isEqualTo(0.3);
  }

  @Test
  void everyPointOfAGridIsEquallyLikely() {
    for (Variable variable :
        List.of(
            new Bool("b"),
            new Choice("c", List.of(List.of(5), List.of(5, 5), List.of(15, 10))),
            new IntRange("n", -3, 4),
            new IntRange("n", 0, 10, 3, true),
            new IntRange("n", 0, 9, 3, true),
            new IntRange("n", MIN, MAX, MAX / 3, true),
            new FloatRange("x", 0, 0.3, 0.1, true),
            new FloatRange("x", 1, 1.3, 0.1, false),
            new FloatRange("x", 0, 1, 0.3, true),
            new FloatRange("x", -Double.MAX_VALUE, Double.MAX_VALUE, Double.MAX_VALUE / 3, true))) {
      List<Object> values = variable.values().orElseThrow();
      assertUniform(variable, values.size(), values::indexOf);
    }
  }

  @Test
  void hugeAndContinuousRangesAreUniform() {
    IntRange all = new IntRange("n", MIN, MAX, 1, true);
    assertThat(all.values()).isEmpty();
    assertUniform(all, 16, value -> (int) ((Long) value >>> 60));
    assertUniform(all, 16, value -> (int) ((Long) value & 15));
    // Three quarters of all longs, of which a remainder would favour the first third.
    assertUniform(
        new IntRange("n", MIN, 1L << 62), 12, value -> (int) (((Long) value - MIN) >>> 60));
    assertUniform(new FloatRange("x", 2, 12), 10, value -> (int) ((Double) value - 2));
    assertUniform(
        new FloatRange("x", -Double.MAX_VALUE, Double.MAX_VALUE),
        8,
        value -> (int) ((Double) value / Double.MAX_VALUE * 4 + 4));
    FloatRange narrow = new FloatRange("x", 1, Math.nextUp(1.0));
    assertThat(Stream.generate(() -> narrow.draw(random)).limit(100)).containsOnly(1.0);
  }

  private void assertUniform(Variable variable, int bins, ToIntFunction<Object> bin) {
    long[] counts = new long[bins];
    for (int i = 0; i < 1000 * bins; i++) {
      counts[bin.applyAsInt(variable.draw(random))]++;
    }
    double[] expected = new double[bins];
    Arrays.fill(expected, 1000);
    assertThat(new ChiSquareTest().chiSquareTest(expected, counts))
        .as("%s", variable)
        .isGreaterThan(1e-4);
  }

  @Test
  void defaultsAndTextAreAsDocumented() {
    SearchSpace space =
        SearchSpace.of(
            new Fixed("f", "a"),
            new Bool("b"),
            new Choice("c", List.of(true, false)),
            new IntRange("n", 2, 5),
            new FloatRange("x", 0.5, 1));
    assertThat(space.defaults().values()).containsExactly("a", false, true, 2L, 0.5);
    assertThat(space)
        .hasToString(
            "f = \"a\"; b in {false, true}, default false; c in {true, false}, default true; n in"
                + " [2, 5) step 1, default 2; x in [0.5, 1.0), default 0.5");
  }

  @Test
  void whatIsInconsistentIsRefused() {
    refused("needs a name", () -> new Bool(" "));
    refused("text, a number or a boolean", () -> new Fixed("v", List.of(1)));
    refused("no values", () -> new Choice("v", List.of()));
    refused("one type", () -> new Choice("v", List.of(1, true)));
    refused("one type", () -> new Choice("v", List.of(1, List.of(1))));
    refused("one type", () -> new Choice("v", List.of(List.of("a"), List.of(1))));
    refused("twice", () -> new Choice("v", List.of(1, 1L)));
    refused("none of its values", () -> new Choice("v", List.of(1, 2), 3));
    refused("empty range", () -> new IntRange("v", 3, 3));
    refused("positive step", () -> new IntRange("v", 0, 3, 0, true));
    refused("none of its values", () -> new IntRange("v", 0, 9, 3, false, 9L));
    refused("none of its values", () -> new IntRange("v", 0, 9, 3, false, 4L));
    refused("empty range", () -> new FloatRange("v", 1, 0));
    refused("finite", () -> new FloatRange("v", 0, Double.NaN));
    refused("too fine", () -> new FloatRange("v", 0, 1e20, 1.0, false));
    refused("none of its values", () -> new FloatRange("v", 0, 1, 0.25, false, 0.3));
    refused("none of its values", () -> new FloatRange("v", 0, 1, null, false, 1.0));
    refused("twice", () -> SearchSpace.of(new Bool("v"), new Fixed("v", 1)));
    refused("format version 2", () -> Variable.fromJson("{\"version\":2}"));
    refused(
        "unknown key \"step\"",
        () -> Variable.fromJson("{\"version\":1,\"name\":\"v\",\"type\":\"bool\",\"step\":1}"));
  }

  private static void refused(String cause, Supplier<Object> make) {
    assertThatIllegalArgumentException().isThrownBy(make::get).withMessageContaining(cause);
  }
}
