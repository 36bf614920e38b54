package io.graphflux.transport.internal.wire;

import io.graphflux.internal.Json;
import io.graphflux.sample.internal.block.SampleSchema;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A worker's answer to a plan.
 *
 * @param reads a hash of the parts of the graph that the plan reads
 * @param threads how many samples the worker makes at once
 */
public record PlanReceipt(
    String id,
    long batches,
    SampleSchema schema,
    String graph,
    String reads,
    int sampler,
    int threads,
    List<String> notices) {
  private static final Pattern ID = Pattern.compile("[0-9a-f]{1,64}");
  private static final int MOST_THREADS = 65_536;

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
    return new PlanReceipt(
        id(json),
        json.get("batches").count(Long.MAX_VALUE),
        SampleSchema.parse(Base64.getDecoder().decode(json.get("schema").text())),
        json.get("graph").text(),
        json.get("reads").optional(Json::text).orElse(json.get("graph").text()),
        json.get("sampler").int32(),
        threads(json),
        json.get("notices").optional(lines -> lines.list(Json::text)).orElse(List.of()));
  }

  public String toJson() {
    return Json.newObject()
        .put("id", id)
        .put("batches", batches)
        .put("graph", graph)
        .put("reads", reads)
        .put("sampler", sampler)
        .put("threads", threads)
        .put("schema", Base64.getEncoder().encodeToString(schema.message()))
        .set("notices", Json.tree(notices))
        .toString();
  }
}
