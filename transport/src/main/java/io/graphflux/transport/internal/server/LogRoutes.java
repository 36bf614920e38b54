package io.graphflux.transport.internal.server;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Sha256;
import io.graphflux.live.internal.History;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Protocol.FileList;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Serves a live graph's records and files to its replicas. */
final class LogRoutes {

  private static final int PIECE = 256 << 10;

  Mono<Void> records(Call call) {
    String after =
        call.parameter("after")
            .orElseThrow(
                () -> new IllegalArgumentException("Name a version, as in ?after=12-HASH."));
    call.versions().live();
    return call.versions()
        .exactly(call, after)
        .doOnNext(
            found ->
                found.history().activity().replicas.note(call.client(), found.version().commit()))
        .map(Versions.Found::version)
        .flatMap(
            known ->
                call.versions()
                    .waitFor(call, latest -> latest.commit() > known.commit(), "the next")
                    .publishOn(Schedulers.boundedElastic())
                    .map(history -> Bodies.withMemory(() -> read(history, known.commit() + 1))))
        .flatMap(call::sendBytes);
  }

  private static byte[] read(History history, long first) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    long last = history.latest().commit();
    for (long commit = first; commit <= last && body.size() < Protocol.ENOUGH_LOG_BYTES; commit++) {
      byte[] record = history.record(commit);
      body.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(record.length).array());
      body.writeBytes(record);
    }
    return body.toByteArray();
  }

  Mono<Void> list(Call call) {
    History history = call.versions().live();
    return Mono.fromCallable(
            () -> {
              // Before the names, so that a compaction between the two shows in the next list.
              byte[] manifest = Files.readAllBytes(history.store().resolve(StoreFormat.MANIFEST));
              String hash = new Sha256().add(ByteBuffer.wrap(manifest)).finish();
              List<String> names = history.files().stream().map(LogRoutes::nameOf).toList();
              return Json.write(new FileList(hash, names)).toString();
            })
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(call::sendJson);
  }

  private static String nameOf(Path file) {
    return file.toString().replace(File.separatorChar, '/');
  }

  /** The request's name is only compared, and never made a path. */
  Mono<Void> file(Call call, String name) {
    History history = call.versions().live();
    return Mono.using(() -> open(history, name), file -> send(call, file))
        .subscribeOn(Schedulers.boundedElastic());
  }

  private static FileChannel open(History history, String name) throws IOException {
    Refusal none =
        new Refusal(
            HttpResponseStatus.NOT_FOUND, "The store has no file " + Messages.quote(name) + ".");
    Path file =
        history.files().stream()
            .filter(each -> nameOf(each).equals(name))
            .findFirst()
            .orElseThrow(() -> none);
    try {
      return FileChannel.open(history.store().resolve(file));
    } catch (NoSuchFileException e) {
      throw none;
    }
  }

  /** A segment of the log may grow meanwhile, and what it gains is left out. */
  private static Mono<Void> send(Call call, FileChannel file) {
    return Mono.fromCallable(file::size)
        .flatMap(
            size ->
                call.response()
                    .header(HttpHeaderNames.CONTENT_TYPE, Protocol.BYTES)
                    .header(HttpHeaderNames.CONTENT_LENGTH, Long.toString(size))
                    .sendByteArray(
                        Flux.range(0, Math.toIntExact((size + PIECE - 1) / PIECE))
                            .map(i -> piece(file, (long) i * PIECE, size))
                            .subscribeOn(Schedulers.boundedElastic())
                            .limitRate(4))
                    .then());
  }

  private static byte[] piece(FileChannel file, long start, long size) {
    ByteBuffer piece = ByteBuffer.allocate((int) Math.min(PIECE, size - start));
    try {
      return Disk.read(file, start, piece).array();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
