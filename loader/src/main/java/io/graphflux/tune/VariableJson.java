package io.graphflux.tune;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The stored form of variables. */
final class VariableJson {
  private static final int VERSION = 1;

  private VariableJson() {}

  static ObjectNode document() {
    return Json.newObject().put("version", VERSION);
  }

  static <T> T parse(String what, String json, Function<Json, T> reader) {
    try {
      Json state = Json.parse(json.getBytes(UTF_8));
      long version = state.get("version").int64();
      if (version != VERSION) {
        throw new IllegalArgumentException(
            "it has format version " + version + ", and this release reads " + VERSION);
      }
      return reader.apply(state);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("The " + what + " cannot be read: " + e.getMessage(), e);
    }
  }

  static ObjectNode write(Variable variable) {
    ObjectNode state = Json.newObject().put("name", variable.name());
    if (variable instanceof Fixed fixed) {
      return state.put("type", "fixed").set("value", Json.tree(fixed.value()));
    }
    if (variable instanceof Choice choice) {
      state.put("type", "choice").set("values", Json.tree(choice.options()));
    } else if (variable instanceof IntRange range) {
      state.put("type", "int_range").put("start", range.start()).put("stop", range.stop());
      state.put("step", range.step()).put("include_stop", range.includeStop());
    } else if (variable instanceof FloatRange range) {
      state.put("type", "float_range").put("start", range.start()).put("stop", range.stop());
      state.put("step", range.step()).put("include_stop", range.includeStop());
    } else {
      state.put("type", "bool");
    }
    return state.set("default", Json.tree(variable.defaultValue()));
  }

  static Variable read(Json state, String... otherKeys) {
    String name = state.get("name").text();
    String type = state.get("type").text();
    List<String> keys = new ArrayList<>(List.of(otherKeys));
    keys.addAll(List.of("name", "type"));
    keys.addAll(keysOf(name, type));
    state.allowOnly(keys);
    Json given = state.get("default");
    return switch (type) {
      case "fixed" -> new Fixed(name, value(state.get("value")));
      case "bool" -> new Bool(name, given.optional(Json::bool).orElse(false));
      case "choice" -> {
        List<Object> values = state.get("values").list(VariableJson::value);
        yield given.isPresent() ? new Choice(name, values, value(given)) : new Choice(name, values);
      }
      case "int_range" ->
          new IntRange(
              name,
              state.get("start").int64(),
              state.get("stop").int64(),
              state.get("step").optional(Json::int64).orElse(1L),
              state.get("include_stop").optional(Json::bool).orElse(false),
              (given.isPresent() ? given : state.get("start")).int64());
      default ->
          new FloatRange(
              name,
              state.get("start").float64(),
              state.get("stop").float64(),
              state.get("step").optional(Json::float64).orElse(null),
              state.get("include_stop").optional(Json::bool).orElse(false),
              (given.isPresent() ? given : state.get("start")).float64());
    };
  }

  private static List<String> keysOf(String name, String type) {
    return switch (type) {
      case "fixed" -> List.of("value");
      case "bool" -> List.of("default");
      case "choice" -> List.of("values", "default");
      case "int_range", "float_range" ->
          List.of("start", "stop", "step", "include_stop", "default");
      default ->
          throw Values.refusal(
              name,
              "has the type "
                  + Messages.quote(type)
                  + "; the types are fixed, bool, choice, int_range and float_range");
    };
  }

  private static Object value(Json value) {
    if (value.isList()) {
      return value.list(VariableJson::value);
    }
    if (value.node().isBoolean()) {
      return value.bool();
    }
    if (value.node().isIntegralNumber()) {
      return value.int64();
    }
    return value.node().isNumber() ? value.float64() : value.text();
  }
}
