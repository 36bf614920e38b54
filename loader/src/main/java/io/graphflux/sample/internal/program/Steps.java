package io.graphflux.sample.internal.program;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Draw;
import io.graphflux.sample.internal.subgraph.VisibleGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The steps of a plan's batches, each of which draws one relation in one hop, and the most nodes
 * and edges that they can reach. A GPU's memory and grids are sized by those.
 */
final class Steps {
  /** The kernels count nodes, edges and claims in 32 bits. */
  private static final long MOST = (1 << 28) - 1;

  /** A thread compares each of a node's draws with all its earlier ones. */
  private static final int MOST_DISTINCT = 256;

  final List<Step> all = new ArrayList<>();
  final long[] mostNodes;
  final long[] mostEdges;

  /** Types and relations go by their numbers in the request. */
  record Step(
      int hop,
      int relation,
      int sourceType,
      int destinationType,
      int fanout,
      boolean replace,
      long mostFrontier,
      long mostEdges) {}

  Steps(HopRequest request, VisibleGraph graph, List<GraphImage.Adjacency> adjacency) {
    List<String> types = request.types();
    long[] frontier = IntStream.range(0, types.size()).mapToLong(request::mostSeeds).toArray();
    mostNodes = frontier.clone();
    mostEdges = new long[adjacency.size()];
    for (int hop = 0; hop < request.hops(); hop++) {
      long[] next = new long[types.size()];
      for (int relation = 0; relation < adjacency.size(); relation++) {
        Step step = step(request, hop, relation, adjacency.get(relation), frontier);
        if (step.mostEdges > 0) {
          all.add(step);
          mostEdges[relation] = checked(mostEdges[relation] + step.mostEdges);
          next[step.sourceType] += step.mostEdges;
        }
      }
      for (int type = 0; type < types.size(); type++) {
        long nodeCount = graph.nodeCount(types.get(type));
        frontier[type] = Math.min(next[type], nodeCount);
        mostNodes[type] =
            checked(Math.min(mostNodes[type] + next[type], request.mostSeeds(type) + nodeCount));
      }
    }
  }

  private static Step step(
      HopRequest request, int hop, int relation, GraphImage.Adjacency edges, long[] frontier) {
    Draw draw = request.draw(hop, relation);
    EdgeView view = request.relations().get(relation).view();
    int owner = request.types().indexOf(view.ownerType());
    boolean replace = draw.count() > 0 && draw.method() == Draw.Method.WITH_REPLACEMENT;
    int largest = (int) checked(edges.largestDegree());
    int fanout =
        draw.count() < 0 || largest == 0 || (!replace && draw.count() > largest)
            ? largest
            : draw.count();
    if (!replace && fanout < largest && fanout > MOST_DISTINCT) {
      throw new SettingException(
          "A GPU draws at most " + MOST_DISTINCT + " distinct edges of a node, or else all.");
    }
    long most = frontier[owner] * fanout;
    // An edge is taken once, unless its owner is a repeated seed.
    most =
        replace || (hop == 0 && request.seedsMayRepeat()) ? most : Math.min(most, edges.entries());
    return new Step(
        hop,
        relation,
        request.types().indexOf(view.neighborType()),
        owner,
        fanout,
        replace,
        frontier[owner],
        most);
  }

  private static long checked(long count) {
    if (count > MOST) {
      throw new SettingException(
          "A batch could reach more than "
              + Messages.count(MOST)
              + " nodes or edges of one type, which a GPU cannot count.");
    }
    return count;
  }
}
