package io.graphflux.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Sets up Jackson's binding for the rules of {@link Json#as}. */
final class RecordMapper extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1L;

  static final ObjectMapper STRICT =
      JsonMapper.builder()
          .annotationIntrospector(new RecordMapper())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(JsonInclude.Value.construct(Include.NON_NULL, Include.ALWAYS))
          .withCoercionConfigDefaults(
              config ->
                  Arrays.stream(CoercionInputShape.values())
                      .forEach(shape -> config.setCoercion(shape, CoercionAction.Fail)))
          .build();

  @Override
  public JsonSetter.Value findSetterInfo(Annotated member) {
    boolean isOptional =
        member instanceof AnnotatedParameter parameter
            && parameter
                .getDeclaringClass()
                .getRecordComponents()[parameter.getIndex()]
                .getAnnotatedType()
                .isAnnotationPresent(Nullable.class);
    return JsonSetter.Value.construct(isOptional ? Nulls.SET : Nulls.FAIL, Nulls.FAIL);
  }

  @Override
  public @Nullable Object findDeserializer(Annotated member) {
    Json.Count count = member.getAnnotation(Json.Count.class);
    if (count == null) {
      return null;
    }
    boolean isInt = member.getRawType() == int.class || member.getRawType() == Integer.class;
    long most = Math.min(count.value(), isInt ? Integer.MAX_VALUE : Long.MAX_VALUE);
    return new JsonDeserializer<Number>() {
      @Override
      public Number deserialize(JsonParser in, DeserializationContext context) throws IOException {
        long value = context.readValue(in, long.class);
        if (value < 0 || value > most) {
          throw new IllegalArgumentException("between 0 and " + most);
        }
        return isInt ? (Number) (int) value : (Number) value;
      }
    };
  }
}
