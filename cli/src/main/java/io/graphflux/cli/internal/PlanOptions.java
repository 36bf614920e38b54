package io.graphflux.cli.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.GraphImport;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The flags that say what the batches are. Each sets the key of the same name in a plan's JSON. */
final class PlanOptions {
  private static final int LARGEST_FILE = 64 << 20;

  @ArgGroup(validate = false, order = 1, heading = "%nSeeds:%n")
  SeedOptions seeds = new SeedOptions();

  @ArgGroup(validate = false, order = 2, heading = "%nLinks:%n")
  LinkOptions links = new LinkOptions();

  @ArgGroup(validate = false, order = 3, heading = "%nThe sampler:%n")
  SamplerOptions sampler = new SamplerOptions();

  @ArgGroup(validate = false, order = 4, heading = "%nNeighbourhoods:%n")
  NeighborhoodOptions neighborhood = new NeighborhoodOptions();

  @ArgGroup(validate = false, order = 5, heading = "%nBatches:%n")
  BatchOptions batches = new BatchOptions();

  @ArgGroup(validate = false, order = 6, heading = "%nText files, for --seed-table:%n")
  TextOptions text = new TextOptions();

  static final class SeedOptions {
    @Option(
        names = "--seeds",
        paramLabel = "SPLIT|all",
        description =
            "The split whose members are the seeds, in any letter case (default: train if it "
                + "exists, else all).")
    @Nullable String split;

    @Option(
        names = "--keys",
        split = ",",
        paramLabel = "KEY",
        description =
            "Use the nodes with these keys as the seeds. They may repeat, and are shuffled.")
    @Nullable List<String> keys;

    @Option(
        names = "--seed-table",
        paramLabel = "FILE",
        description = "Read the seeds from a table, with their own times and labels.")
    @Nullable Path table;

    @Option(
        names = "--node-type",
        paramLabel = "TYPE",
        description =
            "The seed nodes' type (default: the only one that fits). Repeat it to mix types. "
                + "On a list of graphs, it samples nodes instead of whole graphs.")
    @Nullable List<String> nodeTypes;

    @Option(
        names = "--seed-weight",
        paramLabel = "COLUMN",
        description = "Draw seeds with replacement, in proportion to this column.")
    @Nullable String weight;

    @Option(
        names = "--balance",
        paramLabel = "COLUMN",
        description = "Draw seeds with replacement, each class of this column equally often.")
    @Nullable String balance;

    @Option(
        names = "--negative-weight",
        paramLabel = "COLUMN",
        description =
            "Draw negatives in proportion to this node column, which the plan must not hide. "
                + "Not for on-demand queries.")
    @Nullable String negativeWeight;
  }

  static final class BatchOptions {
    @Option(
        names = "--batch-size",
        paramLabel = "N",
        description = "Seeds per batch (default: 1024, or 128 whole graphs).")
    @Nullable Integer batchSize;

    @Option(
        names = "--columns",
        split = ",",
        paramLabel = "NAME",
        description =
            "The columns to gather from each type that has them, or none (default: e_id and "
                + "all but text).")
    @Nullable List<String> columns;

    @Option(
        names = "--seed",
        paramLabel = "N",
        description = "The random seed for shuffling and sampling (default: 0).")
    @Nullable Long seed;

    @Option(names = "--no-shuffle", description = "Do not shuffle the seeds each epoch.")
    boolean noShuffle;

    @Option(names = "--drop-last", description = "Drop an incomplete last batch.")
    boolean dropLast;

    @Option(
        names = "--plan",
        paramLabel = "FILE",
        description = "A plan saved as JSON. Other flags override it.")
    @Nullable Path file;

    /** The base, amended by any file's keys. */
    PlanDraft draft(Plan base) {
      return new PlanDraft(file == null ? base : read(file, base));
    }

    void amend(PlanDraft plan) {
      plan.set(PlanKey.BATCH_SIZE, batchSize)
          .set(PlanKey.COLUMNS, List.of("none").equals(columns) ? List.of() : columns)
          .set(PlanKey.SEED, seed)
          .set(PlanKey.SHUFFLE, noShuffle ? Boolean.FALSE : null)
          .turnOn(PlanKey.DROP_LAST, dropLast);
    }
  }

  /** The base, amended by any file's keys and then by the flags; {@link #forGraph} completes it. */
  Plan plan(Console console, Plan base) {
    if (Stream.of(seeds.split, seeds.keys, seeds.table).filter(Objects::nonNull).count() > 1) {
      throw new IllegalArgumentException("Give only one of --seeds, --keys and --seed-table.");
    }
    PlanDraft draft = batches.draft(base);
    draft
        .set(PlanKey.SEEDS, seeds.split)
        .set(PlanKey.KEYS, seeds.keys)
        .set(PlanKey.NODE_TYPE, seeds.nodeTypes)
        .set(PlanKey.SEED_WEIGHT, seeds.weight)
        .set(PlanKey.BALANCE, seeds.balance)
        .set(PlanKey.NEGATIVE_WEIGHT, seeds.negativeWeight);
    links.amend(draft);
    sampler.amend(draft);
    neighborhood.amend(draft);
    batches.amend(draft);
    Plan plan = draft.plan();
    if (seeds.table == null) {
      if (text.isGiven()) {
        throw new IllegalArgumentException(
            "Flags for text, such as --header, describe a file. Name it with --seed-table.");
      }
      return plan;
    }
    try (ProgressBar progress = new ProgressBar(console)) {
      return plan.seedTable(
          text.applyTo(GraphImport.of(seeds.table))
              .notices(progress::notice)
              .progress(progress::show)
              .seedsFor(plan));
    }
  }

  /** On a list of graphs, a plan that asks for neither nodes nor links batches whole graphs. */
  static Plan forGraph(Plan plan, GraphInfo graph) {
    boolean asksForParts = plan.spec().has(PlanKey.NODE_TYPE) || plan.spec().has(PlanKey.LINKS);
    return graph.graphs().count() > 1 && !asksForParts ? plan.with(PlanKey.GRAPHS, true) : plan;
  }

  private static Plan read(Path file, Plan base) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] json = in.readNBytes(LARGEST_FILE + 1);
      if (json.length > LARGEST_FILE) {
        throw new IllegalArgumentException("a plan takes at most " + Messages.bytes(LARGEST_FILE));
      }
      Json given = Json.parse(json);
      ObjectNode own = Plan.read(given).spec().toJson();
      // A key at its default is not in own, and still replaces the base's.
      ObjectNode amended = base.spec().toJson().remove(given.map(value -> value).keySet());
      return Plan.read(Json.of(amended.setAll(own)));
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
    }
  }
}
