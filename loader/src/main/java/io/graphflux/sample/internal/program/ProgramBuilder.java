package io.graphflux.sample.internal.program;

import static io.graphflux.sample.internal.program.Program.Argument.inScratch;
import static io.graphflux.sample.internal.program.Program.Argument.number;

import io.graphflux.graph.internal.Names;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.program.GraphImage.Adjacency;
import io.graphflux.sample.internal.program.Program.Argument;
import io.graphflux.sample.internal.program.Steps.Step;
import io.graphflux.sample.internal.subgraph.VisibleGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Lays out the scratch memory of a plan's batches, and lists the launches of {@code sampler.cuh}
 * that draw them. Every count gets a cell of its own, which one launch writes and later ones read.
 * An instance is used once.
 */
final class ProgramBuilder {
  /** These two are as in the kernels. */
  private static final int GROUP = 32;

  private static final int OWNED_BYTES = 16;

  private static final Argument NULL = number(0);

  private final HopRequest request;
  private final Steps steps;
  private final List<Adjacency> adjacency;
  private final List<Nodes> nodes = new ArrayList<>();
  private final List<Edges> edges = new ArrayList<>();
  private final List<Program.Launch> launches = new ArrayList<>();

  /** These three serve one step at a time. */
  private final Argument owned;

  private final Argument sums;
  private final Argument shown;

  private long scratchBytes;
  private int cellCount;

  /**
   * A list that grows step by step: the cell that counts it now, and the one that did at the start
   * of each hop.
   */
  private abstract static class Growing {
    final List<Integer> hopStarts = new ArrayList<>();
    int end = HopRequest.ZERO_CELL;

    void endHop() {
      hopStarts.add(end);
    }
  }

  private final class Nodes extends Growing {
    final Argument ids;
    final Argument table;
    final long tableSize;
    final Argument slots;

    /** Counts those of the nodes whose local indices the table has. */
    int entered = HopRequest.ZERO_CELL;

    Nodes(long most, int nodeCount) {
      // A hash table that is at most half full takes four numbers for each node of the batch.
      tableSize = Math.min(nodeCount, 4 * most);
      slots = number(tableSize < nodeCount ? 2 * most : 0);
      ids = scratch(most * Integer.BYTES);
      table = scratch(tableSize * Integer.BYTES);
    }
  }

  private final class Edges extends Growing {
    final Argument entries;
    final Argument sources;
    final Argument destinations;

    Edges(long most) {
      entries = scratch(most * Long.BYTES);
      sources = scratch(most * Integer.BYTES);
      destinations = scratch(most * Integer.BYTES);
    }
  }

  ProgramBuilder(HopRequest request, VisibleGraph graph, List<Adjacency> adjacency) {
    this.request = request;
    this.adjacency = adjacency;
    steps = new Steps(request, graph, adjacency);
    cellCount = request.cellCount();
    scratch(request.cellAt(cellCount + 2 * steps.all.size()));
    for (int type = 0; type < steps.mostNodes.length; type++) {
      nodes.add(new Nodes(steps.mostNodes[type], graph.nodeCount(request.types().get(type))));
    }
    Arrays.stream(steps.mostEdges).forEach(most -> edges.add(new Edges(most)));
    owned = scratch(largest(Step::mostFrontier) * OWNED_BYTES);
    sums =
        scratch(
            withLevels(largest(step -> Math.max(step.mostFrontier(), step.mostEdges())))
                * Integer.BYTES);
    shown =
        scratch(
            largest(step -> hidesPairs(step) ? step.mostFrontier() : 0)
                * (GROUP + 1)
                * Integer.BYTES);
  }

  Program build(GraphImage image, SampleSchema schema) {
    nodes.forEach(Growing::endHop);
    for (int type = 0; type < nodes.size(); type++) {
      Nodes own = nodes.get(type);
      own.end = request.seedsCell(type);
      launch("clearTable", own.tableSize, own.table, number(own.tableSize));
      enter(own, inScratch(request.seedsAt(type)), request.mostSeeds(type));
    }
    endHop();
    for (int hop = 0; hop < request.hops(); hop++) {
      for (Step step : steps.all) {
        if (step.hop() == hop) {
          relabel(step, drawEdges(step));
        }
      }
      endHop();
    }
    return new Program(
        image.finish(),
        image.size(),
        image.pieces(),
        scratchBytes,
        request.cellAt(0),
        cellCount,
        launches,
        schema.fields().stream().flatMap(field -> output(field).stream()).toList(),
        schema.fields().stream().flatMap(field -> hopCounts(field).stream()).toList());
  }

  private void endHop() {
    nodes.forEach(Growing::endHop);
    edges.forEach(Growing::endHop);
  }

  private void enter(Nodes own, Argument ids, long most) {
    if (own.entered != own.end) {
      launch(
          "enterNodes", most, cell(own.entered), cell(own.end), ids, own.ids, own.table, own.slots);
      own.entered = own.end;
    }
  }

  /** Gives the cell that counts the relation's edges before this step. */
  private Argument drawEdges(Step step) {
    Nodes owners = nodes.get(step.destinationType());
    Edges drawn = edges.get(step.relation());
    Argument offsets = adjacency.get(step.relation()).offsets();
    Argument neighbors = adjacency.get(step.relation()).neighbors();
    Argument pairs = inScratch(request.pairsAt(step.relation()));
    Argument pairCount = cell(request.pairsCell(step.relation()));
    Argument first = cell(owners.hopStarts.get(step.hop()));
    Argument end = cell(owners.hopStarts.get(step.hop() + 1));
    Argument replace = number(step.replace() ? 1 : 0);
    long frontier = step.mostFrontier();
    if (hidesPairs(step)) {
      launch(
          "countShown",
          frontier * GROUP,
          end,
          owners.ids,
          offsets,
          neighbors,
          pairs,
          pairCount,
          shown);
      launch("sumUp", frontier, first, end, number(GROUP), number(0), shown);
    }
    launch(
        "countEdges",
        frontier,
        first,
        end,
        owners.ids,
        offsets,
        hidesPairs(step) ? shown : NULL,
        number(step.fanout()),
        replace,
        owned,
        sums);
    sumUp(first, end, frontier);
    Argument firstEdge = cell(drawn.end);
    drawn.end = cellCount++;
    Argument key = inScratch(request.keyAt(step.hop(), step.relation()));
    launch(
        "drawEdges",
        frontier,
        first,
        end,
        owners.ids,
        owned,
        sums,
        key,
        replace,
        firstEdge,
        cell(drawn.end),
        drawn.entries,
        drawn.destinations);
    if (hidesPairs(step)) {
      launch(
          "skipHidden",
          step.mostEdges(),
          cell(drawn.end),
          drawn.destinations,
          owners.ids,
          offsets,
          neighbors,
          pairs,
          pairCount,
          shown,
          drawn.entries);
    }
    return firstEdge;
  }

  private void relabel(Step step, Argument first) {
    Nodes reached = nodes.get(step.sourceType());
    Edges drawn = edges.get(step.relation());
    Argument neighbors = adjacency.get(step.relation()).neighbors();
    Argument end = cell(drawn.end);
    Argument before = cell(reached.end);
    long most = step.mostEdges();
    enter(reached, reached.ids, Math.min(most, steps.mostNodes[step.sourceType()]));
    launch(
        "claimNodes",
        most,
        first,
        end,
        drawn.entries,
        neighbors,
        before,
        reached.table,
        reached.slots,
        drawn.sources);
    launch("countNew", most, first, end, drawn.sources, before, reached.table, sums);
    sumUp(first, end, most);
    reached.end = cellCount++;
    launch(
        "relabel",
        most,
        first,
        end,
        sums,
        before,
        cell(reached.end),
        reached.table,
        reached.slots,
        drawn.sources,
        reached.ids);
  }

  private void sumUp(Argument first, Argument end, long most) {
    for (long size = most, level = 0; size > 1; size = groupsOf(size), level++) {
      launch("sumUp", groupsOf(size), first, end, number(1), number(level), sums);
    }
  }

  private boolean hidesPairs(Step step) {
    return step.hop() == 0 && request.hidesPairs();
  }

  private Optional<Program.Output> output(SampleField field) {
    if (field.scope() == Scope.NODES && field.name().equals(Names.NODE_ID)) {
      int type = request.types().indexOf(field.owner());
      Nodes own = nodes.get(type);
      return output(field, own, steps.mostNodes[type], Integer.BYTES, "copyIds", own.ids, NULL);
    }
    if (field.scope() != Scope.EDGES
        && !(field.scope() == Scope.RELATION && field.name().equals(Names.EDGE_INDEX))) {
      return Optional.empty();
    }
    int relation = relationOf(field);
    Edges own = edges.get(relation);
    long most = steps.mostEdges[relation];
    if (field.scope() == Scope.RELATION) {
      return output(field, own, most, 2 * Integer.BYTES, "copyIds", own.sources, own.destinations);
    }
    int rowBytes = field.type().rowBytes();
    Argument rows = adjacency.get(relation).columns().getOrDefault(field, NULL);
    return output(
        field,
        own,
        most,
        rowBytes,
        "gatherEdgeRows",
        own.entries,
        rows,
        number(rowBytes),
        number(Program.word(rowBytes)));
  }

  /** Its kernel takes the count first, and the output last. */
  private Optional<Program.Output> output(
      SampleField field,
      Growing list,
      long most,
      int bytesForEach,
      String kernel,
      Argument... between) {
    List<Argument> arguments = new ArrayList<>(List.of(between));
    arguments.add(0, cell(list.end));
    arguments.add(Argument.OUTPUT);
    Program.Launch launch =
        new Program.Launch(kernel, most * bytesForEach / Program.word(bytesForEach), arguments);
    return Optional.of(
        new Program.Output(
            field.scope().toString(),
            field.owner(),
            field.name(),
            list.end,
            most,
            bytesForEach,
            launch));
  }

  private Optional<Program.HopCounts> hopCounts(SampleField field) {
    Growing list =
        field.scope() == Scope.NODE_TYPE && field.name().equals(Names.NUM_SAMPLED_NODES)
            ? nodes.get(request.types().indexOf(field.owner()))
            : field.scope() == Scope.RELATION && field.name().equals(Names.NUM_SAMPLED_EDGES)
                ? edges.get(relationOf(field))
                : null;
    return Optional.ofNullable(list)
        .map(
            found ->
                new Program.HopCounts(
                    field.scope().toString(), field.owner(), field.name(), found.hopStarts));
  }

  private int relationOf(SampleField field) {
    return request.relations().stream()
        .map(each -> each.arrivesAs().toString())
        .toList()
        .indexOf(field.owner());
  }

  private void launch(String kernel, long threads, Argument... arguments) {
    if (threads > 0) {
      launches.add(new Program.Launch(kernel, threads, List.of(arguments)));
    }
  }

  private Argument scratch(long bytes) {
    Argument start = inScratch(scratchBytes);
    scratchBytes = Program.aligned(scratchBytes + bytes);
    return start;
  }

  private Argument cell(int cell) {
    return inScratch(request.cellAt(cell));
  }

  private long largest(ToLongFunction<Step> size) {
    return steps.all.stream().mapToLong(size).max().orElse(0);
  }

  private static long groupsOf(long size) {
    return (size + GROUP - 1) / GROUP;
  }

  private static long withLevels(long size) {
    return size > 1 ? size + withLevels(groupsOf(size)) : size;
  }
}
