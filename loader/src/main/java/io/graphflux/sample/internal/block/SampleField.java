package io.graphflux.sample.internal.block;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * One array of a sample.
 *
 * @param owner the node type or relation, or empty
 * @param varies whether a row depends on its seed or batch, and is not simply its column's
 */
public record SampleField(Scope scope, String owner, String name, ColumnType type, boolean varies) {
  public static final String EPOCH = "epoch";
  public static final String NUMBER = "number";

  /** What a GPU needs to draw the hops of a sample that has only its seeds. */
  public static final SampleField REQUEST =
      new SampleField(Scope.DEVICE, "", "request", ColumnType.of(ElementType.UINT8));

  private static final String SCOPE_KEY = "graphflux.scope";
  private static final String OWNER_KEY = "graphflux.owner";
  private static final String NAME_KEY = "graphflux.name";
  private static final String VARIES_KEY = "graphflux.varies";

  public SampleField(Scope scope, String owner, String name, ColumnType type) {
    this(scope, owner, name, type, false);
  }

  /** Whether it is a node column of numbers, whose rows are the same in every batch. */
  public boolean canBeHeld() {
    return scope == Scope.NODES && type.rowBytes() > 0 && !Names.isBatchField(name) && !varies;
  }

  /** The field that has the local indices of this held column's missed rows. */
  SampleField missed() {
    return new SampleField(Scope.MISSED, owner, name, ColumnType.of(ElementType.INT32));
  }

  /** A list of rows. Its Arrow name is for people; the metadata identifies it. */
  Field toArrow() {
    Map<String, String> metadata =
        new TreeMap<>(Map.of(SCOPE_KEY, scope.toString(), OWNER_KEY, owner, NAME_KEY, name));
    if (varies) {
      metadata.put(VARIES_KEY, "true");
    }
    String path = scope + "/" + (owner.isEmpty() ? "" : owner + "/") + name;
    return new Field(
        path,
        new FieldType(false, ArrowType.List.INSTANCE, null, metadata),
        List.of(ArrowFields.toField("item", type)));
  }

  static SampleField fromArrow(Field field) {
    Map<String, String> metadata = field.getMetadata();
    Scope scope =
        Scope.valueOf(Messages.named(metadata, SCOPE_KEY, "metadata").toUpperCase(Locale.ROOT));
    return new SampleField(
        scope,
        Messages.named(metadata, OWNER_KEY, "metadata"),
        Messages.named(metadata, NAME_KEY, "metadata"),
        ArrowFields.toType(field.getChildren().get(0)),
        metadata.containsKey(VARIES_KEY));
  }
}
