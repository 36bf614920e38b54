package io.graphflux.frame.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Computes a row's feature vector from its raw values, by a {@link Recipe}. Imports, splits and
 * events all use it.
 */
public final class FeatureEncoder {
  /** The least sizes that round to infinity. */
  private static final Map<ElementType, Float> TOO_LARGE =
      Map.of(ElementType.FLOAT16, 65_520f, ElementType.BFLOAT16, 0x1.ffp127f);

  private final ColumnType type;
  private final Recipe recipe;
  private final float tooLarge;

  /** By source, the place of each category. */
  private final List<Map<String, Integer>> places = new ArrayList<>();

  private final List<CategoryNames> spellings = new ArrayList<>();

  /** For a type that has a recipe. */
  public FeatureEncoder(ColumnType type) {
    this.type = type;
    recipe = type.recipe().orElseThrow();
    tooLarge = TOO_LARGE.getOrDefault(type.element(), Float.POSITIVE_INFINITY);
    for (Recipe.Source source : recipe.sources()) {
      Map<String, Integer> known = new HashMap<>();
      CategoryNames names = new CategoryNames();
      int place = 0;
      for (String category : source.categories()) {
        known.put(
            recipe.similar() == Recipe.Similar.MERGE ? CategoryNames.merged(category) : category,
            place++);
        names.add(category).ifPresent(first -> refuseSimilar(source, first, category));
      }
      places.add(known);
      spellings.add(names);
    }
  }

  /**
   * A row of the vector's column.
   *
   * @param raw by source, the row of its column
   * @throws IllegalArgumentException if a value does not fit
   */
  public byte[] encode(IntFunction<byte[]> raw) {
    byte[] row = new byte[type.rowBytes()];
    int first = 0;
    for (int index = 0; index < places.size(); index++) {
      Recipe.Source source = recipe.sources().get(index);
      if (source.kind() == Recipe.Kind.ONE_HOT) {
        putCategories(index, new String(raw.apply(index), UTF_8), row, first);
      } else {
        putNumbers(source, raw.apply(index), row, first);
      }
      first += source.width();
    }
    return row;
  }

  /** Throws if a new row lacks a number that its recipe does not fill in. */
  public static void refuseGap(Recipe recipe, Recipe.Source source, byte[] raw) {
    for (int item = 0; item < source.means().size(); item++) {
      if (recipe.missing() == Recipe.Missing.ERROR && Double.isNaN(number(raw, item))) {
        throw new IllegalArgumentException(
            "Column "
                + Messages.quote(source.column())
                + " needs a number, since the store was imported without a way to fill in missing"
                + " features.");
      }
    }
  }

  /** One number of a raw row of float64. */
  public static double number(byte[] raw, int item) {
    return ByteBuffer.wrap(raw).order(ByteOrder.LITTLE_ENDIAN).getDouble(item * Double.BYTES);
  }

  private void putNumbers(Recipe.Source source, byte[] raw, byte[] row, int first) {
    for (int item = 0; item < source.width(); item++) {
      double given = number(raw, item);
      float value = (float) source.encode(item, given, recipe.missing());
      if (Math.abs(value) >= tooLarge || Float.isInfinite((float) given)) {
        throw new IllegalArgumentException(
            "The value "
                + given
                + " of "
                + Messages.quote(source.column())
                + " gives a feature that "
                + type.element()
                + " does not hold. Correct the value, or store the features as a wider type.");
      }
      put(row, first + item, value);
    }
  }

  private void putCategories(int index, String cell, byte[] row, int first) {
    for (String name : CategoryNames.in(cell, recipe.similar())) {
      Integer place = places.get(index).get(name);
      if (place != null) {
        put(row, first + place, 1);
      } else {
        Recipe.Source source = recipe.sources().get(index);
        spellings.get(index).find(name).ifPresent(known -> refuseSimilar(source, known, name));
      }
    }
  }

  private void refuseSimilar(Recipe.Source source, String known, String name) {
    if (recipe.similar() == Recipe.Similar.ERROR) {
      throw new IllegalArgumentException(
          "In "
              + Messages.quote(source.column())
              + ", the categories "
              + CategoryNames.differ(known, name)
              + ". Spell them alike.");
    }
  }

  private void put(byte[] row, int place, float value) {
    long bits = Elements.floatBits(value, type.element());
    int size = type.element().bytes();
    for (int i = 0; i < size; i++) {
      row[place * size + i] = (byte) (bits >>> (i * Byte.SIZE));
    }
  }
}
