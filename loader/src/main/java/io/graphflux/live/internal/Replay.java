package io.graphflux.live.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.log.Acknowledgement;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.LogFormat;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.overlay.Checkpoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.ScratchFile;
import io.graphflux.memory.internal.Values;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Builds a {@link State} from a live store's files, and applies the log's new commits as they come.
 * One thread at a time uses it.
 */
final class Replay {
  final State state;
  final Checkpoint checkpoint;
  final Log log;

  /** The file of each of the stored graph's parts. */
  final Map<Values, String> files;

  private final ManifestCheck check;
  private Log.Place end;

  private Replay(Path store, StoreReader.Opened opened, ScratchFile scratch, long upTo)
      throws IOException {
    checkpoint = Checkpoint.read(opened.live());
    files = opened.files();
    log = new Log(store.resolve(checkpoint.log()));
    check = new ManifestCheck(store, checkpoint, opened.graph().info());
    Lifetime lifetime =
        new Lifetime(
            "graph",
            () -> {
              opened.graph().close();
              scratch.close();
            });
    state = new State(opened.graph(), checkpoint, lifetime, scratch);
    end = log.startFor(checkpoint.floor());
    if (checkpoint.isOfFirstRelease()) {
      // Its floor may be wrong, which only the commits before it can show.
      end = Log.Place.startOf(log.segments().get(0));
    }
    catchUp(upTo);
  }

  /** Reads the commits up to one. The caller closes the state. */
  static Replay of(Path store, Preload preload, long upTo) {
    while (true) {
      byte[] manifest = Manifest.bytesOf(store);
      StoreReader.Opened opened = StoreReader.readAny(store, preload);
      ScratchFile scratch = new ScratchFile();
      try {
        return new Replay(store, opened, scratch, upTo);
      } catch (IOException | RuntimeException e) {
        opened.graph().close();
        scratch.close();
        // A compaction in another process may have deleted a file of the log meanwhile.
        if (Arrays.equals(manifest, Manifest.bytesOf(store))) {
          throw e instanceof GraphFluxException known
              ? known
              : Log.damaged(store, Messages.clause(e));
        }
      }
    }
  }

  /** Where the next record goes. */
  Log.Place end() {
    return end;
  }

  /** Takes in the commits up to one. It is an error if any that was acknowledged is missing. */
  void catchUp(long upTo) throws IOException {
    // Read first, since the log is never behind it.
    OptionalLong acknowledged = Acknowledgement.read(log);
    read(upTo);
    if (acknowledged.isEmpty() && Acknowledgement.read(log).isEmpty()) {
      if (log.versionOf(end.segment()) != LogFormat.FIRST_VERSION) {
        throw Log.damaged(log.folder().resolve(Acknowledgement.NAME), "it is missing");
      }
      log.checkOnlyCutShortAt(end);
    }
    long needed = Math.max(checkpoint.folded(), Math.min(upTo, acknowledged.orElse(0)));
    long next = state.isEmpty() ? checkpoint.floor() : state.latest().commit() + 1;
    if (next <= needed) {
      throw Log.damaged(
          log.file(end.segment()),
          "it ends before commit " + next + ", though all up to " + needed + " were acknowledged");
    }
  }

  private void read(long upTo) throws IOException {
    end =
        log.read(
            end,
            (record, place) -> {
              Commit commit = Commit.read(record);
              long number = commit.version().commit();
              if (number > upTo) {
                return false;
              }
              check.see(commit, state);
              if (number >= checkpoint.floor()) {
                if (state.isEmpty()
                    ? number != checkpoint.floor()
                    : !commit.follows(state.latest())) {
                  throw Log.damaged(
                      log.file(place.segment()),
                      "commit " + number + " does not follow the one before it");
                }
                add(commit, state.sectionsOf(commit), place, record);
              }
              return true;
            });
  }

  void add(Commit commit, Map<Integer, Section> sections, Log.Place place, byte[] record) {
    state.apply(commit, sections, place);
    end = place.after(record);
  }
}
