package io.graphflux.transport.internal.server;

import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The routes by which a trainer reads rows of a column, and tells which of them it holds. */
final class FeatureRoutes {

  private static final String TOO_MANY_ROWS =
      "The ids of a request, and their rows, take at most "
          + Messages.bytes(Protocol.MOST_ROW_BYTES)
          + " each. Ask for fewer at once.";

  private final SampleService service;
  private final Uploads uploads;

  FeatureRoutes(SampleService service, Uploads uploads) {
    this.service = service;
    this.uploads = uploads;
  }

  Mono<Void> rows(Call call) {
    return uploads.body(
        call,
        Protocol.MOST_ROW_BYTES,
        Protocol.MOST_ROW_BYTES,
        TOO_MANY_ROWS,
        body ->
            call.versions()
                .named(call)
                .publishOn(Schedulers.boundedElastic())
                .map(found -> read(call, found.snapshot().features(), body))
                .flatMap(call::sendBytes));
  }

  private static byte[] read(Call call, GraphFeatures features, byte[] body) {
    if (call.parameter("type").isEmpty()
        || call.parameter("column").isEmpty()
        || body.length % Long.BYTES != 0) {
      throw new IllegalArgumentException(
          "Give the parameters type and column, and node ids of 8 bytes each as the body.");
    }
    String type = call.parameter("type").orElseThrow();
    String column = call.parameter("column").orElseThrow();
    ColumnType rowType = new ColumnRef(new Part.Nodes(type), column).type(features.graph());
    if (rowType.element() == ElementType.TEXT) {
      throw new IllegalArgumentException(
          "The column " + Messages.quote(column) + " is text. Read it from a batch.");
    }
    if (body.length / Long.BYTES > Protocol.mostRows(rowType.rowBytes())) {
      throw Refusal.tooLarge(TOO_MANY_ROWS);
    }
    return Bodies.withMemory(
        () -> {
          long[] ids = new long[body.length / Long.BYTES];
          ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(ids);
          try (Arena arena = new Arena()) {
            Region rows = arena.allocate((long) ids.length * rowType.rowBytes());
            features.read(
                new FeatureRequest(
                    ColumnRows.ofNodes(type, column, new LongList(ids)), rowType, rows));
            return rows.toByteArray();
          }
        });
  }

  Mono<Void> held(Call call, String hash) {
    return uploads.body(
        call,
        Bodies.LARGEST,
        0,
        "A list of held rows takes at most " + Messages.bytes(Bodies.LARGEST) + ".",
        body -> {
          HeldRows held = Bodies.withMemory(() -> HeldRows.read(body));
          if (!held.hash().equals(hash)) {
            throw new IllegalArgumentException(
                "The body has the hash " + held.hash() + ", not " + Messages.quote(hash) + ".");
          }
          service.accept(held);
          return call.sendJson(Json.newObject().put("hash", hash).toString());
        });
  }
}
