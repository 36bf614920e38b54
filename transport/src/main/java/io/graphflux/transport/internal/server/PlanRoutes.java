package io.graphflux.transport.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.sample.internal.program.Program;
import io.graphflux.stream.internal.source.QueryData;
import io.graphflux.stream.internal.source.QueryPlan;
import io.graphflux.stream.internal.source.SampleJob;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.QueryJson;
import io.graphflux.transport.internal.wire.SeedTableIpc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The routes that take plans and seed tables, and give their samples. */
final class PlanRoutes {
  private final SampleService service;
  private final Uploads uploads;

  PlanRoutes(SampleService service, Uploads uploads) {
    this.uploads = uploads;
    this.service = service;
  }

  Mono<String> plan(Call call) {
    Optional<String> seeds = call.parameter("seeds");
    if (!seeds.orElse("none").equals("none")) {
      throw new IllegalArgumentException("The parameter seeds can only be none.");
    }
    return uploads.body(
        call,
        Bodies.LARGEST,
        0,
        "A plan takes at most "
            + Messages.bytes(Bodies.LARGEST)
            + ". Store long lists of seeds as a split.",
        body -> {
          Plan plan = Plan.fromJson(new String(body, UTF_8));
          return call.versions()
              .toSample(call)
              .publishOn(Schedulers.boundedElastic())
              .map(
                  found ->
                      Bodies.withMemory(
                          () ->
                              seeds.isPresent()
                                  ? service.acceptForQueries(plan, found)
                                  : service.accept(plan, found).toJson()));
        });
  }

  Mono<Void> query(Call call, String planId) {
    return uploads
        .body(
            call,
            Bodies.LARGEST,
            0,
            QueryJson.tooLarge(),
            body -> Mono.just(Bodies.withMemory(() -> QueryJson.read(body))))
        .flatMap(
            query ->
                call.versions()
                    .toSample(call)
                    .flatMap(
                        named ->
                            query.commit().isPresent()
                                ? call.versions().at(call, query.commit().getAsLong())
                                : Mono.just(named))
                    .flatMap(found -> answer(call, planId, found, query)));
  }

  private Mono<Void> answer(Call call, String planId, Versions.Found found, QueryData query) {
    QueryPlan plan = service.queryPlan(planId, found.history());
    QueryData pinned = query.withCommit(found.version().commit());
    return service.sample(call, null, plan, 0, () -> plan.job(found.history(), pinned));
  }

  Mono<String> table(String hash, Call call) {
    return uploads.body(
        call,
        SeedTableIpc.LARGEST,
        0,
        SeedTableIpc.LIMIT,
        body -> {
          SeedTable table = Bodies.withMemory(() -> UploadedTable.read(body, hash));
          service.accept(table);
          return Mono.just(
              Json.newObject()
                  .put("hash", table.hash())
                  .put("rows", table.frame().length())
                  .toString());
        });
  }

  /** How a client's GPU draws a plan's hops, or one piece of the edges that it needs for that. */
  Mono<Void> program(Call call, String planId, @Nullable String piece) {
    return call.versions()
        .toSample(call)
        .publishOn(Schedulers.boundedElastic())
        .map(found -> service.plan(planId, found).onDevice())
        .flatMap(
            hops ->
                piece == null
                    ? call.sendJson(Json.write(hops.program()).toString())
                    : call.sendBytes(
                        Bodies.withMemory(() -> read(hops, Protocol.number("piece", piece)))));
  }

  private static byte[] read(DeviceHops hops, long piece) {
    List<Program.Piece> pieces = hops.program().pieces();
    if (piece >= pieces.size()) {
      throw new IllegalArgumentException(
          "There is no piece "
              + piece
              + ": the program has "
              + pieces.size()
              + ", counted from 0.");
    }
    try (Arena arena = new Arena()) {
      Region bytes = arena.allocate(pieces.get((int) piece).bytes());
      hops.writePiece((int) piece, bytes);
      return bytes.toByteArray();
    }
  }

  Mono<Void> batch(Call call, String planId, long epoch, long number) {
    call.sampler();
    if (!call.versions().history().isLive()) {
      // An unknown plan is told before another version.
      service.checkKnown(planId);
    }
    return call.versions()
        .toSample(call)
        .flatMap(
            found -> {
              CheckedPlan plan = service.plan(planId, found);
              if (number >= plan.batchCount()) {
                throw new IllegalArgumentException(
                    "There is no batch "
                        + number
                        + ": the plan has "
                        + plan.batchCount()
                        + " in an epoch, counted from 0.");
              }
              return service.sample(
                  call, call.ticket(), plan, 0, () -> SampleJob.inEpoch(plan, epoch, number));
            });
  }

  /** The body has the seeds' positions in the plan's list, as little-endian int64. */
  Mono<Void> batchOfSeeds(Call call, String planId, long epoch, long number) {
    return uploads
        .body(
            call,
            Bodies.LARGEST,
            0,
            "A batch takes at most "
                + Messages.count(Bodies.LARGEST / Long.BYTES)
                + " chosen seeds. Choose fewer.",
            body -> Mono.just(Bodies.withMemory(() -> positionsIn(body))))
        .flatMap(
            positions ->
                call.versions()
                    .toSample(call)
                    .flatMap(
                        found -> {
                          SampleJob job =
                              SampleJob.ofSeeds(
                                  service.plan(planId, found), epoch, number, positions);
                          return service.sample(call, call.ticket(), job.plan(), 0, () -> job);
                        }));
  }

  private static long[] positionsIn(byte[] body) {
    if (body.length % Long.BYTES != 0) {
      throw new IllegalArgumentException("The body must have 8 bytes for each seed.");
    }
    long[] positions = new long[body.length / Long.BYTES];
    ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(positions);
    return positions;
  }
}
