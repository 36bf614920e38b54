package io.graphflux.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
  private static final String WHOLE =
      """
      {"zip_crc32c":"a","sorted":true,"size":1,"rows":2,"ids":[3],\
      "parts":[{"folder":"b","bytes":4}],"names":{"z":"c","a":"d"}}\
      """;

  private record Part(@JsonProperty("folder") String name, @Json.Count(9) long bytes) {
    Part {
      if (name.isEmpty()) {
        throw new IllegalArgumentException("it names no folder");
      }
    }

    public boolean isLarge() {
      return bytes > 1;
    }
  }

  private record Document(
      String zipCrc32c,
      boolean sorted,
      int size,
      @Json.Count int rows,
      List<Long> ids,
      List<Part> parts,
      Map<String, String> names,
      @Json.Count @Nullable Integer spare) {}

  private static Json parse(String text) {
    return Json.parse(text.getBytes(UTF_8));
  }

  private static Document with(String key, @Nullable String value) {
    ObjectNode json = (ObjectNode) parse(WHOLE).node();
    ObjectNode changed = value == null ? json.without(key) : json.set(key, parse(value).node());
    return parse("{\"in\":" + changed + "}").get("in").as(Document.class);
  }

  @Test
  void aRecordIsWrittenAsItWasReadWithoutUnknownKeysAndNulls() {
    assertThat(Json.write(with("unknown", "[1]"))).hasToString(WHOLE);
    assertThat(Json.write(with("spare", "null"))).hasToString(WHOLE);
    assertThat(with("spare", "7").spare()).isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          zip_crc32c |                             | "in.zip_crc32c" is missing
          zip_crc32c | null                        | "in.zip_crc32c" must be text
          zip_crc32c | 1                           | "in.zip_crc32c" must be text
          zip_crc32c | true                        | "in.zip_crc32c" must be text
          zip_crc32c | ["a"]                       | "in.zip_crc32c" must be text
          sorted     |                             | "in.sorted" is missing
          sorted     | 1                           | "in.sorted" must be true or false
          sorted     | "true"                      | "in.sorted" must be true or false
          size       | null                        | "in.size" must be a whole number below 2^31
          size       | 1.0                         | "in.size" must be a whole number below 2^31
          size       | "1"                         | "in.size" must be a whole number below 2^31
          size       | ""                          | "in.size" must be a whole number below 2^31
          size       | 2147483648                  | "in.size" must be a whole number below 2^31
          rows       |                             | "in.rows" is missing
          rows       | -1                          | "in.rows" must be between 0 and 2147483647
          rows       | 2147483648                  | "in.rows" must be between 0 and 2147483647
          rows       | 18446744073709551617        | "in.rows" must be a whole number
          rows       | 1.5                         | "in.rows" must be a whole number
          ids        | 3                           | "in.ids" must be a list
          ids        | "3"                         | "in.ids" must be a list
          ids        | [3, "4"]                    | "in.ids[1]" must be a whole number
          ids        | [3, null]                   | "in.ids[1]" must be a whole number
          parts      | {}                          | "in.parts" must be a list
          parts      | ""                          | "in.parts" must be a list
          parts      | [null]                      | "in.parts[0]" must be an object
          parts      | ["b"]                       | "in.parts[0]" must be an object
          parts      | [{"bytes":1}]               | "in.parts[0].folder" is missing
          parts      | [{"folder":"b","bytes":10}] | "in.parts[0].bytes" must be between 0 and 9
          parts      | [{"folder":"","bytes":1}]   | it names no folder
          names      | []                          | "in.names" must be an object
          names      | {"z":1}                     | "in.names.z" must be text
          names      | {"z":null}                  | "in.names.z" must be text
          """)
  void aWrongValueIsRefusedWithItsPlace(String key, @Nullable String value, String message) {
    assertThatIllegalArgumentException().isThrownBy(() -> with(key, value)).withMessage(message);
  }

  @Test
  void onlyAnObjectIsARecord() {
    for (String document : List.of("", "null", "[]")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> parse(document).as(Part.class))
          .withMessage("the document must be an object");
    }
  }
}
