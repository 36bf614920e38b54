package io.graphflux.tune;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.store.internal.PartialFiles;
import io.graphflux.stream.Flow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/**
 * What {@code graphflux tune} found: any of threads, window, memory, batch size and fanout.
 * Immutable. What the file leaves out stays as it is in the flow or plan.
 */
public final class Settings {
  private static final int VERSION = 1;
  private static final int LARGEST_FILE = 1 << 16;
  private static final List<String> KEYS =
      List.of("version", "threads", "window", "memory", "batch_size", "fanout");

  private final Json json;

  private Settings(Json json) {
    long version = json.get("version").int64();
    if (version != VERSION) {
      throw new IllegalArgumentException(
          "The settings have format version "
              + version
              + ", and this release reads "
              + VERSION
              + ". Run graphflux tune again.");
    }
    this.json = json.allowOnly(KEYS);
    applyTo(Flow.defaults());
    applyTo(Plan.nodes());
  }

  /**
   * Reads a settings file.
   *
   * @throws IllegalArgumentException if it has an unknown key or a value out of range
   * @throws GraphFluxException if it cannot be read
   */
  public static Settings read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(LARGEST_FILE + 1);
      if (bytes.length > LARGEST_FILE) {
        throw new IllegalArgumentException("settings take at most " + Messages.bytes(LARGEST_FILE));
      }
      return new Settings(Json.parse(bytes));
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
    }
  }

  /** From values by the file's keys. */
  @Internal
  public static Settings of(Map<String, ?> values) {
    ObjectNode json = Json.newObject().put("version", VERSION);
    values.forEach((key, value) -> json.set(key, Json.tree(value)));
    return new Settings(Json.of(json));
  }

  /** The flow with these threads, window and memory. */
  public Flow applyTo(Flow flow) {
    Flow threaded = json.get("threads").optional(Json::int32).map(flow::threads).orElse(flow);
    Flow windowed = json.get("window").optional(Json::int32).map(threaded::window).orElse(threaded);
    return json.get("memory").optional(Json::int64).map(windowed::memory).orElse(windowed);
  }

  /** The plan with this batch size and fanout, which unlike the rest change its batches. */
  public Plan applyTo(Plan plan) {
    Plan sized = json.get("batch_size").optional(Json::int32).map(plan::batchSize).orElse(plan);
    return json.get("fanout")
        .optional(hops -> sized.with(PlanKey.FANOUT, hops.list(Json::int32)))
        .orElse(sized);
  }

  /** Replaces the file in one step. */
  @Internal
  public void write(Path file) {
    Path next = PartialFiles.beside(file);
    try {
      try {
        Files.writeString(
            next,
            json.node().toPrettyString() + "\n",
            UTF_8,
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.WRITE,
            StandardOpenOption.SYNC);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(next);
      }
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  /** The file's JSON. */
  @Override
  public String toString() {
    return json.node().toString();
  }
}
