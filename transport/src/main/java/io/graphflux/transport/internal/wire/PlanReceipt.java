package io.graphflux.transport.internal.wire;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.internal.Json;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.block.SampleSchema;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's answer to a plan.
 *
 * @param reads a hash of the parts of the graph that the plan reads
 * @param sampler the version of the draws
 * @param samplerVersion that of the sampler which the plan names, if it names one
 * @param threads how many samples the worker makes at once
 */
public record PlanReceipt(
    String id,
    long batches,
    SampleSchema schema,
    String graph,
    String reads,
    int sampler,
    @Nullable Integer samplerVersion,
    int threads,
    List<String> notices) {
  private static final Pattern ID = Pattern.compile("[0-9a-f]{1,64}");
  private static final int MOST_THREADS = 65_536;

  private record Body(
      String id,
      @Json.Count long batches,
      String graph,
      @Nullable String reads,
      int sampler,
      @Nullable Integer samplerVersion,
      int threads,
      String schema,
      @Nullable List<String> notices,
      @Nullable List<List<Setting.Part>> noticeParts) {}

  public static String id(Json json) {
    String id = json.get("id").text();
    if (!ID.matcher(id).matches()) {
      throw new IllegalArgumentException("the plan's id is not a hash");
    }
    return id;
  }

  public static int threads(Json json) {
    return (int) Math.max(1, json.get("threads").count(MOST_THREADS));
  }

  public static PlanReceipt read(Json json) {
    Body body = json.as(Body.class);
    return new PlanReceipt(
        id(json),
        body.batches,
        SampleSchema.parse(Base64.getDecoder().decode(body.schema)),
        body.graph,
        requireNonNullElse(body.reads, body.graph),
        body.sampler,
        body.samplerVersion,
        threads(json),
        notices(requireNonNullElse(body.notices, List.of()), body.noticeParts));
  }

  private static List<String> notices(
      List<String> texts, @Nullable List<List<Setting.Part>> parts) {
    return parts == null || parts.size() != texts.size()
        ? texts
        : IntStream.range(0, texts.size())
            .mapToObj(i -> Setting.join(parts.get(i), texts.get(i)))
            .toList();
  }

  public String toJson() {
    String message = Base64.getEncoder().encodeToString(schema.message());
    List<String> texts = notices.stream().map(Setting::withFlags).toList();
    List<List<Setting.Part>> parts =
        texts.equals(notices) ? null : notices.stream().map(Setting::parts).toList();
    return Json.write(
            new Body(
                id, batches, graph, reads, sampler, samplerVersion, threads, message, texts, parts))
        .toString();
  }
}
