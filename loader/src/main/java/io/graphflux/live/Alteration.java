package io.graphflux.live;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Internal;
import io.graphflux.live.internal.log.Addition;

/** A way in which a live graph's shape grows, for {@link LiveGraph#alter}. Immutable. */
public final class Alteration {
  private final Addition addition;

  private Alteration(Addition addition) {
    this.addition = addition;
  }

  /** A node type with no nodes, whose keys are text. */
  public static Alteration addNodeType(String name) {
    Names.checkNodeType(name);
    return new Alteration(Addition.ofPart(new Part.Nodes(name)));
  }

  /** A relation with no edges. */
  public static Alteration addRelation(Relation relation) {
    return new Alteration(Addition.ofPart(new Part.Edges(relation)));
  }

  /** A column of a node type or relation, in which the rows so far have the missing value. */
  public static Alteration addColumn(String type, String name, ColumnType rows) {
    return new Alteration(Addition.ofColumn(type, name, rows));
  }

  /**
   * A further class of a column, with the next code. An event that names a new class adds it too.
   */
  public static Alteration addClass(String type, String column, String name) {
    return new Alteration(Addition.ofClass(type, column, name));
  }

  @Internal
  public Addition addition() {
    return addition;
  }
}
