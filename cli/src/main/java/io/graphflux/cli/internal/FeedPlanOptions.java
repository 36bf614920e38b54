package io.graphflux.cli.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The plan flags of a feed, whose seeds are its events. */
final class FeedPlanOptions {
  private static final int LAST_GROUP = 4;

  @ArgGroup(validate = false, order = 1, heading = "%nSeeds:%n")
  SeedOptions seeds = new SeedOptions();

  @ArgGroup(validate = false, order = 2, heading = "%nLinks:%n")
  LinkOptions links = new LinkOptions();

  @ArgGroup(validate = false, order = 3, heading = "%nNeighbourhoods:%n")
  NeighborhoodOptions neighborhood = new NeighborhoodOptions();

  @ArgGroup(validate = false, order = LAST_GROUP, heading = "%nBatches:%n")
  PlanOptions.BatchOptions batches = new PlanOptions.BatchOptions();

  static final class SeedOptions {
    @Option(
        names = "--node-type",
        paramLabel = "TYPE",
        description = "Use this type's node events as the seeds.")
    @Nullable String nodeType;

    @Option(
        names = "--labels",
        split = ",",
        paramLabel = "NAME[:TYPE]",
        description =
            "Use label events as the seeds, with these label columns (default type: int64).")
    List<String> labels = new ArrayList<>();

    @Option(
        names = "--mix",
        paramLabel = "N",
        description = "Add N older seeds to each batch (default: 0).")
    int mix;

    @Option(
        names = "--format",
        paramLabel = "jsonl|digest|arrow",
        description =
            "Print the batches as sample does, with key only if --columns names it. The "
                + "counts then go to standard error.")
    BatchPrinter.@Nullable Format format;
  }

  /** A feed has a plan if any of these flags was given. */
  Optional<Plan> plan(ParseResult call) {
    if (call.matchedOptions().stream()
        .noneMatch(
            flag ->
                flag.group() != null
                    && flag.group().order() >= 1
                    && flag.group().order() <= LAST_GROUP)) {
      return Optional.empty();
    }
    PlanDraft draft = batches.draft(Plan.nodes()).set(PlanKey.NODE_TYPE, seeds.nodeType);
    links.amend(draft);
    neighborhood.amend(draft);
    batches.amend(draft);
    return Optional.of(draft.plan());
  }

  Map<String, ColumnType> labels() {
    Map<String, ElementType> types = new LinkedHashMap<>();
    Arrays.stream(ElementType.values()).forEach(type -> types.put(type.toString(), type));
    Map<String, ColumnType> columns = new LinkedHashMap<>();
    for (String label : seeds.labels) {
      String[] parts = label.split(":", 2);
      columns.put(
          parts[0],
          ColumnType.of(
              parts.length == 1
                  ? ElementType.INT64
                  : Messages.named(types, parts[1], "type for --labels")));
    }
    return columns;
  }
}
