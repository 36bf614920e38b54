package io.graphflux.live;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Internal;
import io.graphflux.live.internal.log.Addition;

/**
 * A schema change for {@link LiveGraph#alter}: a new node type, relation, column or class. Nothing
 * can be removed, renamed or given another type. Immutable.
 */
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

  /**
   * A column of a node type or relation, in which existing rows have the missing value (see {@link
   * Event#with}). Its name must not be one that has a meaning in files of events, such as {@code
   * type} or {@code event}.
   */
  public static Alteration addColumn(String type, String name, ColumnType rows) {
    return new Alteration(Addition.ofColumn(type, name, rows));
  }

  /**
   * A further class of a column, with the next code. An event that names a new class adds it too,
   * with a warning, unless the name is a number, a word such as {@code null}, or a known class in
   * another letter case: that event is rejected. {@code OnDemand} adds no class, and the categories
   * of a one-hot feature are fixed.
   */
  public static Alteration addClass(String type, String column, String name) {
    return new Alteration(Addition.ofClass(type, column, name));
  }

  @Internal
  public Addition addition() {
    return addition;
  }
}
