package io.graphflux.cli.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.files.GraphImport;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.npy.SentArrays;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Json;
import io.graphflux.memory.internal.FreeMemory;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** The graphs and workers of a {@link Host}, and the requests that open them. */
final class HostedGraphs {
  private static final long EDGES_WORTH_A_COLLECTION = 1 << 22;
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final Shared<Servable> graphs = new Shared<>(HostedGraphs::close);
  private final Shared<Worker> workers = new Shared<>(Worker::close);

  /** Loads a worker's classes, which another thread can do while the first graph arrives. */
  static void warmUp() {
    try (Graph graph = Graph.builder().nodes(1).build()) {
      Access nobody = Access.defaults().token(UUID.randomUUID().toString());
      Worker.start(graph, LOOPBACK, Flow.defaults(), nobody).close();
    }
  }

  /** Answers a connection's request, and holds what that opens until the connection ends. */
  void answer(HostConnection client) throws IOException {
    Json request = client.request();
    if (request.get("write").isPresent()) {
      write(request, client);
    } else {
      serve(request, client);
    }
  }

  private static void write(Json request, HostConnection client) throws IOException {
    Path store = Path.of(request.get("write").text());
    try {
      importOf(request, client).overwrite(request.get("overwrite").bool()).into(store);
    } catch (UncheckedIOException e) {
      throw new GraphFluxException(
          "Cannot write " + store + ". Check that its disk has room for the graph twice.", e);
    }
    client.answer(Json.newObject());
  }

  private void serve(Json request, HostConnection client) throws IOException {
    String key = request.get("key").text();
    String token = request.get("token").text();
    Flow usual = Flow.defaults();
    Flow flow = usual.threads(request.get("threads").optional(Json::int32).orElse(usual.threads()));
    // Each jar comes with its time of change, since one that was built again needs a new worker.
    SamplerJars jars = new SamplerJars();
    request.get("jars").map(Json::int64).keySet().forEach(jar -> jars.jars.add(Path.of(jar)));
    Object workerKey = List.of(key, token, flow.threads(), request.get("jars").node().toString());
    try (Shared.Use<Servable> graph = graphs.use(key, () -> open(request, client));
        Shared.Use<Worker> worker =
            workers.use(
                workerKey,
                () ->
                    graph
                        .value()
                        .workers()
                        .start(LOOPBACK, jars.applyTo(flow), Access.defaults().token(token)))) {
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
    if (request.get("store").isPresent()) {
      return Servable.open(Path.of(request.get("store").text()));
    }
    Path overflow = Path.of(request.get("overflow").text());
    Scratch memory = new Scratch(overflow, FreeMemory.bytes() / 2);
    try {
      return Servable.of(importOf(request, client).into(memory), memory::close);
    } catch (InternalError | UncheckedIOException e) {
      // This is how a write to a mapped file fails on a full disk.
      memory.close();
      throw new GraphFluxException(
          "The graph does not fit in half of the free memory and "
              + overflow
              + " together. Set TMPDIR to a folder with more room.",
          e);
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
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
