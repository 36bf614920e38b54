package io.graphflux.transport.internal.wire;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Json;
import io.graphflux.shard.internal.ShardLayout;

/**
 * A worker's description of one version, and the commits that it has.
 *
 * @param shards how many the graph has, if the worker fetches some from others, or else 0
 */
public record GraphReport(GraphInfo info, boolean live, long latest, long oldest, int shards) {
  private record Commits(@Json.Count long latest, @Json.Count long oldest) {}

  public static GraphReport read(Json json) {
    Json live = json.get("live");
    Json shards = json.get("shards");
    Commits commits = live.isPresent() ? live.as(Commits.class) : new Commits(0, 0);
    return new GraphReport(
        GraphInfoJson.read(json),
        live.isPresent(),
        commits.latest,
        commits.oldest,
        shards.isPresent() ? (int) shards.count(ShardLayout.MOST_SHARDS) : 0);
  }

  public String version() {
    return info.version();
  }

  public String toJson() {
    ObjectNode json = GraphInfoJson.write(info);
    if (live) {
      json.set("live", Json.write(new Commits(latest, oldest)));
    }
    if (shards > 0) {
      json.put("shards", shards);
    }
    return json.toString();
  }
}
