package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Position;
import io.graphflux.internal.Messages;
import io.graphflux.offline.internal.EpochManifest;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Writes an epoch of samples. Attempts write into a staging folder; the driver moves the files of
 * those that Spark accepted, then the manifest, and deletes the rest.
 */
public final class EpochWriter {
  /** This bounds the work that is repeated when a task is lost. */
  private static final int BATCHES_IN_A_FILE = 1024;

  private static final int MOST_FILES = 100_000;

  private final WorkerJob workers;
  private final HadoopFolder folder;
  private final FileSystem files;
  private final Plan plan;
  private final Loader loader;
  private final Position start;

  private EpochWriter(WorkerJob workers, HadoopFolder folder, Plan plan, Loader loader, long epoch)
      throws IOException {
    this.workers = workers;
    this.folder = folder;
    this.plan = plan;
    this.loader = loader;
    files = folder.fileSystem();
    start = loader.position(epoch, 0);
  }

  public static void write(WorkerJob workers, Plan plan, long epoch, String folder) {
    HadoopFolder place = HadoopFolder.of(folder, workers.session());
    try (Loader loader = Loader.of(workers.source(), plan)) {
      new EpochWriter(workers, place, plan, loader, epoch).write();
    } catch (IOException e) {
      throw new GraphFluxException(
          "Cannot write epoch " + epoch + " to " + place + ": " + Messages.clause(e) + ".", e);
    }
  }

  private void write() throws IOException {
    files.mkdirs(folder.path());
    checkSamePlan();
    String name = EpochManifest.folderName(start.epoch());
    HadoopFolder target = folder.child(name);
    if (files.exists(target.resolve(EpochManifest.NAME))) {
      return;
    }
    // Staging folders of a driver that was killed.
    for (FileStatus old :
        files.listStatus(folder.path(), path -> path.getName().startsWith("_" + name + "."))) {
      files.delete(old.getPath(), true);
    }
    HadoopFolder staging = folder.child("_" + name + "." + UUID.randomUUID());
    try {
      files.mkdirs(staging.path());
      commit(run(staging), staging, target);
    } finally {
      files.delete(staging.path(), true);
    }
  }

  /** The folder's finished epochs have one plan and graph, so checking one of them is enough. */
  private void checkSamePlan() throws IOException {
    for (FileStatus entry : files.listStatus(folder.path())) {
      Path path = new Path(entry.getPath(), EpochManifest.NAME);
      if (EpochManifest.epochOf(entry.getPath().getName()).isPresent() && files.exists(path)) {
        try (InputStream in = files.open(path)) {
          EpochManifest other = EpochManifest.read(in, files.getFileStatus(path).getLen(), path);
          if (!other.identity().equals(start.identity()) || !other.plan().equals(plan)) {
            throw new IllegalArgumentException(
                folder
                    + " holds samples of another plan, graph or release. Choose another folder, or"
                    + " delete that one.");
          }
          return;
        }
      }
    }
  }

  private List<EpochTask.Written> run(HadoopFolder staging) {
    long batches = loader.batchCount();
    int spare = TaskSlots.of(workers.spark()).count() - workers.count();
    long wanted = Math.max(spare, (batches + BATCHES_IN_A_FILE - 1) / BATCHES_IN_A_FILE);
    int count = (int) Math.max(1, Math.min(Math.min(wanted, batches), MOST_FILES));
    EpochTask task = new EpochTask(workers.task(), plan, start, count, staging);
    Future<List<EpochTask.Written>> job =
        Jobs.submit(
            workers.spark(),
            "GraphFlux samples of epoch " + start.epoch(),
            count,
            numbers -> numbers.map(task).collectAsync());
    try {
      long began = System.nanoTime();
      while (!Jobs.ends(job)) {
        workers.check();
        if (workers.isHopeless(workers.count() + 1) || workers.haveNoWriter(began)) {
          throw new GraphFluxException(
              "writeEpoch() needs a task slot beside the workers' "
                  + workers.count()
                  + ", and none is free. "
                  + TaskSlots.of(workers.spark()).advice());
        }
      }
      return job.get();
    } catch (ExecutionException e) {
      throw Jobs.failure("Cannot write epoch " + start.epoch() + " to " + folder + ".", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GraphFluxException("Interrupted while waiting for Spark.", e);
    } finally {
      job.cancel(true);
    }
  }

  private void commit(List<EpochTask.Written> written, HadoopFolder staging, HadoopFolder target)
      throws IOException {
    EpochManifest manifest =
        new EpochManifest(
            start.epoch(),
            plan,
            start.identity(),
            loader.batchCount(),
            loader.graph(),
            loader.schema(),
            loader.notices(),
            written.stream().map(EpochTask.Written::receipt).toList());
    try (OutputStream out = files.create(staging.resolve(EpochManifest.NAME))) {
      out.write(manifest.toBytes());
    }
    files.mkdirs(target.path());
    for (FileStatus old :
        files.listStatus(target.path(), path -> path.getName().matches("part-[0-9]+\\.arrow"))) {
      files.delete(old.getPath(), false);
    }
    for (int file = 0; file < written.size(); file++) {
      folder.move(
          staging.resolve(written.get(file).name()), target.resolve(EpochManifest.fileName(file)));
    }
    folder.move(staging.resolve(EpochManifest.NAME), target.resolve(EpochManifest.NAME));
  }
}
