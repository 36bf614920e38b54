package io.graphflux.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A JSON value that knows its place in the document. Each accessor throws an {@link
 * IllegalArgumentException} that names that place when the value is of another kind.
 */
public final class Json {
  private static final int DEEPEST_NESTING = 32;
  private static final int LONGEST_TEXT = 64 << 20;
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(DEEPEST_NESTING)
                          .maxStringLength(LONGEST_TEXT)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final JsonNode node;
  private final String place;

  /** Marks a record's component as a whole number from 0 to {@code value}. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Count {
    long value() default Long.MAX_VALUE;
  }

  private Json(JsonNode node, String place) {
    this.node = node;
    this.place = place;
  }

  public static Json of(JsonNode node) {
    return new Json(node, "");
  }

  /** Parses a document, in any encoding that JSON allows. */
  public static Json parse(byte[] document) {
    try {
      return of(MAPPER.readTree(document));
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String where =
          at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
      throw new IllegalArgumentException("not valid JSON" + where, e);
    } catch (IOException e) {
      throw new IllegalArgumentException("not valid JSON", e);
    }
  }

  public static ObjectNode newObject() {
    return MAPPER.createObjectNode();
  }

  /** Maps, lists, arrays, text and numbers as a JSON tree. */
  public static JsonNode tree(Object value) {
    return MAPPER.valueToTree(value);
  }

  /** A record as the object that {@link #as} reads: its components in order, without the nulls. */
  public static ObjectNode write(Record value) {
    return RecordMapper.STRICT.valueToTree(value);
  }

  /**
   * Reads an object into a record, whose components are its keys in snake_case. Only a {@code
   * Nullable} one may be missing or null, no value is converted to another kind, and other keys are
   * ignored.
   */
  public <T extends Record> T as(Class<T> type) {
    expect(node.isObject(), "an object");
    try {
      return RecordMapper.STRICT.treeToValue(node, type);
    } catch (JsonProcessingException e) {
      if (e instanceof ValueInstantiationException
          && e.getCause() instanceof RuntimeException own) {
        throw own;
      }
      Json at = this;
      if (e instanceof JsonMappingException failure) {
        for (JsonMappingException.Reference step : failure.getPath()) {
          at = step.getIndex() < 0 ? at.get(step.getFieldName()) : at.item(step.getIndex());
        }
      }
      throw at.mismatch(kindExpected(e));
    }
  }

  private static String kindExpected(JsonProcessingException failure) {
    Class<?> type =
        failure instanceof MismatchedInputException mismatch
            ? mismatch.getTargetType()
            : failure.getCause() instanceof InputCoercionException tooLarge
                ? tooLarge.getTargetType()
                : null;
    return switch (type == null ? "" : type.getSimpleName()) {
      case "" -> failure.getOriginalMessage();
      case "String" -> "text";
      case "boolean", "Boolean" -> "true or false";
      case "long", "Long" -> "a whole number";
      case "int", "Integer" -> "a whole number below 2^31";
      case "List", "ArrayList" -> "a list";
      default -> "an object";
    };
  }

  private Json item(int index) {
    return new Json(node.path(index), place + "[" + index + "]");
  }

  public Json get(String key) {
    expect(node.isObject(), "an object");
    return new Json(node.path(key), place.isEmpty() ? key : place + "." + key);
  }

  public JsonNode node() {
    return node;
  }

  public boolean isPresent() {
    return !node.isMissingNode() && !node.isNull();
  }

  public boolean isText() {
    return node.isTextual();
  }

  public boolean isList() {
    return node.isArray();
  }

  /** Reads a value that may be left out. */
  public <T> Optional<T> optional(Function<Json, T> reader) {
    return isPresent() ? Optional.of(reader.apply(this)) : Optional.empty();
  }

  public String text() {
    expect(node.isTextual(), "text");
    return node.textValue();
  }

  public boolean bool() {
    expect(node.isBoolean(), "true or false");
    return node.booleanValue();
  }

  public long int64() {
    expect(node.isIntegralNumber() && node.canConvertToLong(), "a whole number");
    return node.longValue();
  }

  public double float64() {
    expect(node.isNumber(), "a number");
    return node.doubleValue();
  }

  public int int32() {
    expect(node.isIntegralNumber() && node.canConvertToInt(), "a whole number below 2^31");
    return node.intValue();
  }

  /** A whole number from 0 to {@code most}. */
  public long count(long most) {
    expect(int64() >= 0 && int64() <= most, "between 0 and " + most);
    return int64();
  }

  public <T> List<T> list(Function<Json, T> reader) {
    expect(node.isArray(), "a list");
    return IntStream.range(0, node.size()).mapToObj(this::item).map(reader).toList();
  }

  /** An object's members in their written order. */
  public <T> Map<String, T> map(Function<Json, T> reader) {
    expect(node.isObject(), "an object");
    Map<String, T> members = new LinkedHashMap<>();
    node.fieldNames().forEachRemaining(key -> members.put(key, reader.apply(get(key))));
    return members;
  }

  /** Refuses an object that has any other key. */
  public Json allowOnly(List<String> keys) {
    map(member -> member)
        .forEach(
            (key, member) -> {
              if (!keys.contains(key)) {
                throw new IllegalArgumentException(
                    "unknown key "
                        + Messages.quote(member.place)
                        + "; known keys are "
                        + String.join(", ", keys));
              }
            });
    return this;
  }

  private void expect(boolean holds, String kind) {
    if (!holds) {
      throw mismatch(kind);
    }
  }

  private IllegalArgumentException mismatch(String kind) {
    String subject = place.isEmpty() ? "the document" : Messages.quote(place);
    return new IllegalArgumentException(
        subject + (node.isMissingNode() && !place.isEmpty() ? " is missing" : " must be " + kind));
  }
}
