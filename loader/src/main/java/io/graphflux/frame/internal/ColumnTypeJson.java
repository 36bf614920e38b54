package io.graphflux.frame.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * A column's type as JSON: {@code {"dtype": "float32", "shape": [128]}}, and any class names, time
 * unit, recipe, or what an index knows.
 */
public final class ColumnTypeJson {
  private ColumnTypeJson() {}

  public static ObjectNode write(ColumnType type) {
    ObjectNode json = Json.newObject().put("dtype", type.element().toString());
    json.set("shape", Json.tree(type.shape()));
    if (!type.classes().isEmpty()) {
      json.set("classes", Json.tree(type.classes()));
    }
    type.timeUnit().ifPresent(unit -> json.put("time_unit", TimeUnits.name(unit)));
    if (type.dimSize() >= 0) {
      json.put("dim_size", type.dimSize());
    }
    if (type.isSorted()) {
      json.put("sorted", true);
    }
    type.recipe().ifPresent(recipe -> json.set("recipe", Json.write(recipe)));
    return json;
  }

  public static ColumnType read(Json json) {
    Optional<TimeUnit> unit = json.get("time_unit").optional(Json::text).map(TimeUnits::parse);
    if (unit.isPresent()) {
      return ColumnType.time(unit.get());
    }
    String dtype = json.get("dtype").text();
    ElementType element =
        Arrays.stream(ElementType.values())
            .filter(type -> type.toString().equals(dtype))
            .findFirst()
            .orElseThrow(
                () -> new IllegalArgumentException("unknown dtype " + Messages.quote(dtype)));
    int[] shape =
        json.get("shape").list(Json::int32).stream().mapToInt(Integer::intValue).toArray();
    ColumnType type =
        ColumnType.of(element, shape)
            .asIndex(
                json.get("dim_size").optional(Json::int64).orElse(-1L),
                json.get("sorted").optional(Json::bool).orElse(false))
            .withClasses(
                json.get("classes").optional(names -> names.list(Json::text)).orElse(List.of()));
    return json.get("recipe")
        .optional(recipe -> type.withRecipe(recipe.as(Recipe.class)))
        .orElse(type);
  }
}
