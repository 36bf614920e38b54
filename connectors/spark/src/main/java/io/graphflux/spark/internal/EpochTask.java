package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Position;
import io.graphflux.offline.internal.SampleFile;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.transport.internal.server.UploadedTable;
import io.graphflux.transport.internal.wire.SeedTableIpc;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;
import org.jspecify.annotations.Nullable;

/** The Spark task that streams one rank's share of an epoch into a file named after its attempt. */
final class EpochTask implements Function<Integer, EpochTask.Written> {
  private static final long serialVersionUID = 1;

  private final RegistryEndpoint registry;
  private final WorkerSettings settings;
  private final String plan;
  private final byte @Nullable [] seedTable;
  private final String position;
  private final int files;
  private final HadoopFolder staging;

  record Written(String name, SampleFile.Receipt receipt) implements Serializable {}

  EpochTask(WorkerTask workers, Plan plan, Position start, int files, HadoopFolder staging) {
    registry = workers.registry();
    settings = workers.settings();
    this.plan = plan.toJson();
    seedTable = plan.table().map(table -> new SeedTableIpc(table).toBytes()).orElse(null);
    position = start.toJson();
    this.files = files;
    this.staging = staging;
  }

  @Override
  public Written call(Integer file) throws IOException {
    String name = "attempt-" + TaskContext.get().taskAttemptId();
    Position start = Position.fromJson(position);
    Flow flow = settings.flow().rank(file, files).filler(false);
    try (Heartbeat heartbeat = Heartbeat.start(registry, false);
        Loader loader =
            Loader.of(settings.patientClient(heartbeat.lists()).rowCache(0), plan(), flow);
        // It makes no folder, so an attempt that outlives its job cannot bring the staging one
        // back.
        OutputStream out = staging.fileSystem().createFile(staging.resolve(name)).build()) {
      SampleFile.Writer writer = new SampleFile.Writer(out, loader.schema());
      loader.forEach(
          start,
          start.epoch() + 1,
          batch -> {
            if (!heartbeat.goesOn()) {
              throw new GraphFluxException("The workers were closed.");
            }
            try {
              writer.add(batch.sample());
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
      return new Written(name, writer.finish());
    }
  }

  private Plan plan() {
    Plan read = Plan.fromJson(plan);
    return seedTable == null
        ? read
        : read.with(UploadedTable.read(seedTable, read.spec().get(PlanKey.SEED_TABLE)));
  }
}
