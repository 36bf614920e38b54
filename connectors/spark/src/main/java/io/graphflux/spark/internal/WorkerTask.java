package io.graphflux.spark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.shard.ShardedStore;
import io.graphflux.shard.internal.ShardManifest;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.api.java.function.VoidFunction;

/**
 * The Spark task that copies one shard to local disk and serves it until the workers are closed.
 * Replicas have neighbouring numbers, since Spark deals tasks to its executors in turn.
 *
 * @param manifest as the driver read it, so that a later attempt serves the same graph
 */
record WorkerTask(
    HadoopFolder store,
    String manifest,
    String driverHost,
    RegistryEndpoint registry,
    WorkerSettings settings)
    implements VoidFunction<Integer> {
  private static final int PIECE = 1 << 20;

  @Override
  public void call(Integer worker) throws IOException, InterruptedException {
    int shard = worker / settings.replicas();
    if (!settings.beyondLoopback()) {
      checkOnDriversMachine();
    }
    try (Heartbeat heartbeat = Heartbeat.start(registry, true)) {
      String host = settings.beyondLoopback() ? heartbeat.awaitHost() : registry.host();
      Access access = settings.access();
      Path copy = Files.createTempDirectory(LocalDisk.folder(), "graphflux-shard-" + shard + "-");
      try {
        fetch(shard, copy, heartbeat);
        if (host != null && heartbeat.goesOn()) {
          serve(shard, copy, new InetSocketAddress(host, 0), access, heartbeat);
        }
      } finally {
        FileUtil.fullyDelete(copy.toFile());
      }
    }
  }

  private void checkOnDriversMachine() throws IOException {
    InetAddress driver = InetAddress.getByName(driverHost);
    if (!driver.isLoopbackAddress() && NetworkInterface.getByInetAddress(driver) == null) {
      throw new GraphFluxException(
          "The executors are not on the driver's machine, so nobody could reach a worker on"
              + " loopback. Call beyondLoopback() and token().");
    }
  }

  private void fetch(int shard, Path copy, Heartbeat heartbeat) {
    String folder =
        ShardManifest.of(store, Manifest.parse(store, manifest.getBytes(UTF_8)))
            .folders()
            .get(shard)
            .name();
    try {
      Files.writeString(copy.resolve(StoreFormat.MANIFEST), manifest);
      FileSystem files = store.fileSystem();
      download(files, files.getFileStatus(store.resolve(folder)), copy, heartbeat);
    } catch (IOException e) {
      throw new GraphFluxException(
          "Cannot copy shard "
              + shard
              + " of "
              + store
              + " to "
              + copy
              + ": "
              + Messages.clause(e)
              + ".",
          e);
    }
  }

  private static void download(FileSystem files, FileStatus from, Path into, Heartbeat heartbeat)
      throws IOException {
    Path target = into.resolve(from.getPath().getName());
    if (from.isDirectory()) {
      Files.createDirectory(target);
      for (FileStatus child : files.listStatus(from.getPath())) {
        download(files, child, target, heartbeat);
      }
      return;
    }
    try (InputStream in = files.open(from.getPath());
        OutputStream out = Files.newOutputStream(target)) {
      byte[] piece = new byte[PIECE];
      for (int read = in.read(piece); read >= 0 && heartbeat.goesOn(); read = in.read(piece)) {
        out.write(piece, 0, read);
      }
    }
  }

  private void serve(
      int shard, Path copy, InetSocketAddress address, Access access, Heartbeat heartbeat)
      throws InterruptedException {
    try (ShardedStore held = verified(shard, copy);
        Worker worker =
            Worker.start(
                held,
                settings.client(heartbeat.lists()).rowCache(0),
                address,
                settings.flow(),
                access)) {
      // By name, which is what a certificate holds.
      String host = address.getHostString().replaceAll("[\\[\\]]", "");
      heartbeat.announce(new Address(host, Address.parse(worker.address()).port()).toString());
      heartbeat.awaitDismissal();
    }
  }

  private ShardedStore verified(int shard, Path copy) {
    ShardedStore held = null;
    try {
      // A copy in memory would count against the executor's limit, and Spark would not know of it.
      held = ShardedStore.open(copy, Set.of(shard), Preload.NO);
      held.verify();
      return held;
    } catch (GraphFluxException e) {
      if (held != null) {
        held.close();
      }
      throw new GraphFluxException(
          "The copy of shard " + shard + " of " + store + " cannot be served. " + e.getMessage(),
          e);
    }
  }
}
