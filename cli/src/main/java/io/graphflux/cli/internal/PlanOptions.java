package io.graphflux.cli.internal;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.PlanKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say what the batches are. Each sets the key of the same name in a plan's JSON. */
final class PlanOptions {
  private static final int LARGEST_FILE = 64 << 20;

  @Option(
      names = "--seeds",
      paramLabel = "SPLIT|all",
      description = "The seeds (train if there is one, else all).")
  @Nullable String seeds;

  @Option(
      names = "--keys",
      split = ",",
      paramLabel = "KEY",
      description = "The seeds, by their keys.")
  @Nullable List<String> keys;

  @Option(
      names = "--node-type",
      paramLabel = "TYPE",
      description = "The seeds' type, where there are several.")
  @Nullable String nodeType;

  @Option(
      names = "--fanout",
      split = ",",
      paramLabel = "N",
      description = "Edges a node, nearest hop first; -1 takes all (10,10).")
  @Nullable List<Integer> fanout;

  @Option(names = "--replace", description = "Draw with replacement.")
  boolean replace;

  @Option(names = "--batch-size", paramLabel = "N", description = "Seeds in a batch (1024).")
  @Nullable Integer batchSize;

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "NAME",
      description = "Columns to gather, or none (e_id and all but text).")
  @Nullable List<String> columns;

  @Option(names = "--seed", paramLabel = "N", description = "The seed of all randomness (0).")
  @Nullable Long seed;

  @Option(names = "--no-shuffle", description = "Keep the seeds in their order.")
  boolean noShuffle;

  @Option(names = "--drop-last", description = "Leave out a last batch that is short.")
  boolean dropLast;

  @Option(
      names = "--plan",
      paramLabel = "FILE",
      description = "A plan as JSON, which the flags above amend.")
  @Nullable Path file;

  Plan plan() {
    if (seeds != null && keys != null) {
      throw new IllegalArgumentException("Give only one of --seeds and --keys.");
    }
    Plan plan = file == null ? Plan.nodes() : read(file);
    plan = with(plan, PlanKey.SEEDS, seeds);
    plan = with(plan, PlanKey.KEYS, keys);
    plan = with(plan, PlanKey.NODE_TYPE, nodeType);
    plan = with(plan, PlanKey.FANOUT, fanout);
    plan = with(plan, PlanKey.BATCH_SIZE, batchSize);
    plan = with(plan, PlanKey.COLUMNS, List.of("none").equals(columns) ? List.of() : columns);
    plan = with(plan, PlanKey.SEED, seed);
    plan = replace ? plan.replace(true) : plan;
    plan = dropLast ? plan.dropLast(true) : plan;
    return noShuffle ? plan.noShuffle() : plan;
  }

  private static Plan with(Plan plan, PlanKey<?> key, @Nullable Object value) {
    return value == null ? plan : plan.with(key, value);
  }

  private static Plan read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] json = in.readNBytes(LARGEST_FILE + 1);
      if (json.length > LARGEST_FILE) {
        throw new IllegalArgumentException("a plan takes at most " + Messages.bytes(LARGEST_FILE));
      }
      return Plan.read(Json.parse(json));
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
    }
  }
}
