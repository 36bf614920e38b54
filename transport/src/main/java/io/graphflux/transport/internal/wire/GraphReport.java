package io.graphflux.transport.internal.wire;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Json;

/** A worker's description of one version, and the commits that it has. */
public record GraphReport(GraphInfo info, boolean live, long latest, long oldest) {
  public static GraphReport read(Json json) {
    Json live = json.get("live");
    return new GraphReport(
        GraphInfoJson.read(json),
        live.isPresent(),
        live.optional(commits -> commits.get("latest").count(Long.MAX_VALUE)).orElse(0L),
        live.optional(commits -> commits.get("oldest").count(Long.MAX_VALUE)).orElse(0L));
  }

  public String version() {
    return info.version();
  }

  public String toJson() {
    ObjectNode json = GraphInfoJson.write(info);
    if (live) {
      json.putObject("live").put("latest", latest).put("oldest", oldest);
    }
    return json.toString();
  }
}
