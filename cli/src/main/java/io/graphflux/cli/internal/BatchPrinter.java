package io.graphflux.cli.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.plan.PlanKey;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Prints batches to standard output, and closes each. */
final class BatchPrinter {
  enum Format {
    JSONL,
    DIGEST,
    ARROW
  }

  private final Console console;
  private final Format format;
  private final boolean idsAreKeys;
  private byte @Nullable [] schema;

  private BatchPrinter(Console console, Format format, boolean idsAreKeys) {
    this.console = console;
    this.format = format;
    this.idsAreKeys = idsAreKeys;
  }

  /** For a plan that went through {@link #forFormat}. */
  static BatchPrinter ofSampled(Console console, Format format) {
    return new BatchPrinter(console, format, true);
  }

  /** A recorded batch has keys only if its plan gathered them. */
  static BatchPrinter ofRecorded(Console console, Format format) {
    return new BatchPrinter(console, format, false);
  }

  /** An Arrow stream starts with its schema, which is otherwise taken from the first batch. */
  void begin(byte[] schemaMessage) {
    if (format == Format.ARROW) {
      schema = schemaMessage;
      console.write(out -> out.write(schemaMessage));
    }
  }

  void printAll(Flux<Batch> batches) {
    batches
        .doOnNext(
            batch -> {
              try (batch) {
                print(batch);
              }
            })
        .blockLast();
    if (schema != null) {
      console.write(out -> out.write(IpcFraming.endOfStream()));
    }
  }

  private void print(Batch batch) {
    switch (format) {
      case JSONL -> console.write(out -> BatchJson.writeLine(batch, idsAreKeys, out));
      case DIGEST ->
          console.result(
              batch.epoch()
                  + ":"
                  + batch.number()
                  + " "
                  + batch.digest()
                  + (batch.isFiller() ? " filler" : ""));
      case ARROW -> writeArrow(batch);
    }
  }

  private void writeArrow(Batch batch) {
    byte[] own = batch.sample().schema().message();
    if (schema == null) {
      begin(own);
    } else if (!Arrays.equals(schema, own)) {
      throw new GraphFluxException(
          "Batch "
              + batch.number()
              + " has other fields than the one before, and an Arrow stream has one schema. Start"
              + " another stream with --from "
              + batch.number()
              + ".");
    }
    console.write(out -> Channels.newChannel(out).write(batch.sample().message().buffer()));
  }

  /** JSON is for reading, so its batches also have the nodes' keys. */
  static Plan forFormat(Format format, Plan plan, GraphInfo graph) {
    if (format != Format.JSONL
        || graph.nodeTypes().values().stream()
            .noneMatch(type -> type.columns().containsKey(Names.KEY))) {
      return plan;
    }
    List<String> columns =
        plan.spec()
            .find(PlanKey.COLUMNS)
            .orElseGet(() -> CheckedPlan.defaultColumns(graph, plan.spec()));
    return plan.columns(
        Stream.concat(columns.stream(), Stream.of(Names.KEY)).toArray(String[]::new));
  }
}
