package io.graphflux.stream.internal.source;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.GraphFluxException;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.offline.internal.EpochManifest;
import io.graphflux.offline.internal.SampleFile;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleCheck;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Reads samples that were written to a folder ahead of training. It looks for each epoch when
 * asked, so more may be added later.
 */
public final class FileSource implements SampleSource {
  /** A window reaches into the next epoch, and several streams may share a loader. */
  private static final int EPOCHS_KEPT = 4;

  private final Path folder;

  public FileSource(Path folder) {
    this.folder = folder;
  }

  @Override
  public GraphInfo info() {
    return first().graph();
  }

  @Override
  public GraphFeatures features() {
    throw new IllegalArgumentException(
        folder + " holds samples, and not the columns of their graph. Read those from its store.");
  }

  @Override
  public BatchSource.Epochs open(Plan plan, Flow flow) {
    EpochManifest first = first();
    if (!first.plan().equals(plan)) {
      throw new IllegalArgumentException(
          "The samples in "
              + folder
              + " are of another plan: "
              + differences(first.plan(), plan)
              + ". Give the plan that they were written with, or write them again.");
    }
    return new BatchSource.Epochs(
        new Open(first, new SamplerThreads(flow.threads())),
        first.graph(),
        first.schema(),
        first.identity(),
        first.batches(),
        first.notices());
  }

  private static String differences(Plan written, Plan given) {
    Map<String, JsonNode> theirs = Json.of(written.spec().toJson()).map(Json::node);
    Map<String, JsonNode> ours = Json.of(given.spec().toJson()).map(Json::node);
    return Stream.concat(theirs.keySet().stream(), ours.keySet().stream())
        .distinct()
        .filter(key -> !Objects.equals(theirs.get(key), ours.get(key)))
        .map(key -> key + " is " + shown(theirs.get(key)) + ", not " + shown(ours.get(key)))
        .collect(joining("; "));
  }

  private static String shown(@Nullable JsonNode value) {
    return value == null
        ? "the default"
        : Messages.quote(value.isTextual() ? value.textValue() : value);
  }

  private EpochManifest first() {
    List<Long> epochs = epochs();
    if (epochs.isEmpty()) {
      throw new GraphFluxException(
          folder
              + " holds no finished epoch of samples, as epoch-N/"
              + EpochManifest.NAME
              + ". Name the folder that they were written to.");
    }
    return manifest(epochs.get(0));
  }

  private List<Long> epochs() {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> Files.exists(entry.resolve(EpochManifest.NAME)))
          .flatMap(entry -> EpochManifest.epochOf(entry.getFileName().toString()).stream())
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("read the samples in", folder, e);
    }
  }

  private Path file(long epoch, String name) {
    return folder.resolve(EpochManifest.folderName(epoch)).resolve(name);
  }

  private EpochManifest manifest(long epoch) {
    Path path = file(epoch, EpochManifest.NAME);
    try (InputStream in = Files.newInputStream(path)) {
      EpochManifest manifest = EpochManifest.read(in, Files.size(path), path);
      if (manifest.epoch() != epoch) {
        throw new GraphFluxException(
            path
                + " is of epoch "
                + manifest.epoch()
                + ". Rename its folder to "
                + EpochManifest.folderName(manifest.epoch())
                + ".");
      }
      return manifest;
    } catch (NoSuchFileException e) {
      throw new GraphFluxException(
          folder
              + " has no samples of epoch "
              + epoch
              + ". Write that epoch, or take one of these: "
              + Messages.list(epochs())
              + ".",
          e);
    } catch (IOException e) {
      throw Messages.cannot("read", path, e);
    }
  }

  private record Epoch(EpochManifest manifest, Map<Integer, SampleFile> files) {}

  private final class Open implements BatchSource<BatchSource.InEpoch> {
    private final EpochManifest first;
    private final SamplerThreads threads;
    private final Deque<Epoch> recent = new ArrayDeque<>();

    Open(EpochManifest first, SamplerThreads threads) {
      this.first = first;
      this.threads = threads;
    }

    @Override
    public Mono<Answer> sample(InEpoch request, Requester requester) {
      return threads.run(
          requester,
          reservation -> {
            SampleBlock block = read(request.epoch(), request.number(), reservation);
            return block == null ? null : new Answer(block, first.graph().version());
          });
    }

    private @Nullable SampleBlock read(long epoch, long number, Reservation reservation) {
      Epoch known = epoch(epoch);
      List<SampleFile.Receipt> receipts = known.manifest.files();
      return known
          .files
          .computeIfAbsent(
              (int) (number % receipts.size()),
              part ->
                  SampleFile.open(
                      file(epoch, EpochManifest.fileName(part)),
                      receipts.get(part),
                      known.manifest.batchesIn(part)))
          .sample(
              (int) (number / receipts.size()),
              first.schema(),
              reservation,
              sample -> {
                if (sample.epoch() != epoch || sample.number() != number) {
                  throw new IllegalArgumentException("it lacks batch " + epoch + ":" + number);
                }
                SampleCheck.of(sample, first.graph());
              });
    }

    private synchronized Epoch epoch(long epoch) {
      for (Epoch known : recent) {
        if (known.manifest.epoch() == epoch) {
          return known;
        }
      }
      EpochManifest manifest = manifest(epoch);
      if (!manifest.identity().equals(first.identity())) {
        throw new GraphFluxException(
            "In "
                + folder
                + ", epoch "
                + epoch
                + " is of another plan, graph or release than epoch "
                + first.epoch()
                + ". Give each a folder of its own.");
      }
      if (recent.size() == EPOCHS_KEPT) {
        recent.removeLast();
      }
      recent.addFirst(new Epoch(manifest, new ConcurrentHashMap<>()));
      return recent.getFirst();
    }

    @Override
    public GraphFeatures features() {
      return FileSource.this.features();
    }

    @Override
    public int parallelism() {
      return threads.count();
    }

    @Override
    public void close() {
      threads.close();
    }
  }
}
