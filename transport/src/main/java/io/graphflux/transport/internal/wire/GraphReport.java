package io.graphflux.transport.internal.wire;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Json;

/** A worker's description of one version, and the commits that it has. */
public record GraphReport(GraphInfo info, boolean live, long latest, long oldest) {
  private record Commits(@Json.Count long latest, @Json.Count long oldest) {}

  public static GraphReport read(Json json) {
    Json live = json.get("live");
    Commits commits = live.isPresent() ? live.as(Commits.class) : new Commits(0, 0);
    return new GraphReport(
        GraphInfoJson.read(json), live.isPresent(), commits.latest, commits.oldest);
  }

  public String version() {
    return info.version();
  }

  public String toJson() {
    ObjectNode json = GraphInfoJson.write(info);
    if (live) {
      json.set("live", Json.write(new Commits(latest, oldest)));
    }
    return json.toString();
  }
}
