package io.graphflux.files.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Members;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The state of one import. A format adds nodes, edges and columns to its builder, with their data
 * in its scratch space.
 */
public final class ImportJob {
  private final ImportOptions options;
  private final Scratch scratch;
  private final GraphBuilder builder;
  private final Map<Path, Path> tables = new HashMap<>();

  private @Nullable Members list;
  private Predicate<Relation> reversedByDefault = relation -> false;

  public ImportJob(ImportOptions options, Scratch scratch) {
    this.options = options;
    this.scratch = scratch;
    builder = new GraphBuilder(scratch.lifetime(), scratch);
  }

  public ImportOptions options() {
    return options;
  }

  public Scratch scratch() {
    return scratch;
  }

  public GraphBuilder builder() {
    return builder;
  }

  /** Where the table for each of the user's paths lies, so that an archive is unpacked once. */
  public Map<Path, Path> tables() {
    return tables;
  }

  public void notice(String line) {
    options.notices.accept(Setting.spell(line));
  }

  public void progress(String step, double share) {
    options.progress.accept(step, share);
  }

  /** Says that the format lists these relations' edges one way only. The user's own choice wins. */
  public void undirectedByDefault(Predicate<Relation> relations) {
    reversedByDefault = relations;
  }

  /**
   * Makes the result a list of graphs. Nodes lie graph after graph, and {@code ptr} has each node
   * type. Edges use those running ids, in any order: they are grouped, and given their ptr, here.
   */
  public void list(Members graphs) {
    list = graphs;
  }

  /**
   * Checks what the format gave, and edits the edges as asked. {@code input} names it in errors.
   */
  public Graph finish(String input) {
    try {
      progress("checking", Double.NaN);
      Graph given = builder.buildUnion(list);
      if (options.like != null) {
        list = options.like.recode(given, list, this);
        given = builder.buildUnion(list);
      }
      if (options.featureType != null
          && new FeatureRounding(options.featureType, this).apply(given)) {
        given = builder.buildUnion(list);
      }
      boolean masked =
          (list == null || list.count() == 1) && Splits.addFromMasks(given, builder, this::notice);
      Map<Relation, EdgeTable> edges =
          new EdgeEdits(scratch, this::notice)
              .apply(
                  given,
                  options.dropSelfLoops,
                  options.undirected == null
                      ? reversedByDefault
                      : relation -> Boolean.TRUE.equals(options.undirected));
      if (list != null) {
        return Recipes.apply(new GraphGrouping(list, scratch).apply(given, edges, builder), this);
      }
      edges.forEach((relation, table) -> table.addTo(builder, relation));
      return Recipes.apply(edges.isEmpty() && !masked ? given : builder.build(), this);
    } catch (IllegalArgumentException e) {
      throw new GraphFluxException(input + ": " + e.getMessage(), e);
    }
  }
}
