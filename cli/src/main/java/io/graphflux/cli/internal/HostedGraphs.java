package io.graphflux.cli.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.GraphImport;
import io.graphflux.files.internal.npy.SentArrays;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Json;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** The graphs and workers of a {@link Host}, and the requests that open them. */
final class HostedGraphs {
  private static final long EDGES_WORTH_A_COLLECTION = 1 << 22;

  private final Shared<Servable> graphs = new Shared<>(HostedGraphs::close);
  private final Shared<Worker> workers = new Shared<>(Worker::close);

  /** Answers a connection's request, and holds what that opens until the connection ends. */
  void answer(HostConnection client) throws IOException {
    Json request = client.request();
    if (request.get("write").isPresent()) {
      importOf(request, client)
          .overwrite(request.get("overwrite").bool())
          .into(Path.of(request.get("write").text()));
      client.answer(Json.newObject());
    } else {
      serve(request, client);
    }
  }

  private void serve(Json request, HostConnection client) throws IOException {
    String key = request.get("key").text();
    String token = request.get("token").text();
    Flow flow = request.get("threads").optional(Json::int32).map(Flow.defaults()::threads).orElse(Flow.defaults());
    // Each jar comes with its time of change, since one that was built again needs a new worker.
    SamplerJars jars = new SamplerJars();
    request.get("jars").map(Json::int64).keySet().forEach(jar -> jars.jars.add(Path.of(jar)));
    Object workerKey = List.of(key, token, flow.threads(), request.get("jars").node().toString());
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (Shared.Use<Servable> graph = graphs.use(key, () -> open(request, client));
        Shared.Use<Worker> worker =
            workers.use(
                workerKey,
                () ->
                    graph
                        .value()
                        .workers()
                        .start(address, jars.applyTo(flow), Access.defaults().token(token)))) {
      ObjectNode answer =
          Json.newObject()
              .put("address", worker.value().address())
              .put("pid", ProcessHandle.current().pid());
      GraphInfo fixed = graph.value().fixed();
      client.answer(fixed == null ? answer : answer.put("version", fixed.version()));
      client.awaitEnd();
    }
  }

  private static Servable open(Json request, HostConnection client) {
    return request.get("store").isPresent()
        ? Servable.open(Path.of(request.get("store").text()))
        : Servable.of(importOf(request, client).intoMemory());
  }

  private static GraphImport importOf(Json request, HostConnection client) {
    return GraphImport.of(
        SentArrays.REFUSED, job -> SentArrays.read(request.get("graph"), client, job));
  }

  /** Only a collection frees the copies of the edges that plans made, and an idle JVM runs none. */
  private static void close(Servable graph) {
    graph.close();
    GraphInfo fixed = graph.fixed();
    if (fixed == null
        || fixed.relations().values().stream().mapToLong(TypeInfo::count).sum()
            >= EDGES_WORTH_A_COLLECTION) {
      System.gc();
    }
  }
}
