package io.graphflux.sample.internal.gather;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Collects the fields of a plan's samples, and the graph's column that each is gathered from. */
public final class Fields {
  public static final ColumnType INT32 = ColumnType.of(ElementType.INT32);
  public static final ColumnType INT64 = ColumnType.of(ElementType.INT64);

  public static final ColumnType FLOAT32 = ColumnType.of(ElementType.FLOAT32);

  private final GraphInfo graph;
  private final boolean madeUpEdges;
  private final Rewrite.Rule rule;
  private final Map<SampleField, Rewrite> rewrites = new HashMap<>();
  private final List<SampleField> fields = new ArrayList<>();
  private final Map<SampleField, ColumnRef> sources = new LinkedHashMap<>();
  private final Set<List<Object>> places = new HashSet<>();

  /**
   * @param madeUpEdges whether a sample may have edges that the graph lacks, whose integers are -1
   *     and so are no index
   */
  public Fields(GraphInfo graph, boolean madeUpEdges, Rewrite.Rule rule) {
    this.rule = rule;
    this.graph = graph;
    this.madeUpEdges = madeUpEdges;
    add(Scope.POSITION, "", SampleField.EPOCH, INT64);
    add(Scope.POSITION, "", SampleField.NUMBER, INT64);
    add(Scope.SEEDS, "", Names.INPUT_ID, INT64);
  }

  /**
   * The plan's columns, if all are among those of some parts; by default, all but text and the raw
   * columns of features.
   */
  public static List<String> columns(PlanSpec plan, GraphInfo graph, List<Part> parts) {
    Set<String> defaults = new TreeSet<>(Set.of(Names.EDGE_ID));
    Map<String, ColumnType> known = new TreeMap<>(Map.of(Names.EDGE_ID, INT64));
    for (Part part : parts) {
      Map<String, ColumnType> own = part.info(graph).columns();
      known.putAll(own);
      Set<String> raw =
          own.values().stream()
              .flatMap(type -> type.recipe().stream())
              .flatMap(recipe -> recipe.columns().stream())
              .collect(Collectors.toSet());
      own.forEach(
          (name, type) -> {
            if (type.element() != ElementType.TEXT && !raw.contains(name)) {
              defaults.add(name);
            }
          });
    }
    List<String> columns = plan.find(PlanKey.COLUMNS).orElse(List.copyOf(defaults));
    columns.forEach(name -> PlanKey.COLUMNS.check(() -> Messages.named(known, name, "column")));
    return columns;
  }

  /** A field that the sampler fills. */
  public SampleField add(Scope scope, String owner, String name, ColumnType type) {
    return add(scope, owner, name, type, false);
  }

  /** A field that a sampler has declared. */
  public void add(SampleField field) {
    add(field.scope(), field.owner(), field.name(), field.type(), field.varies());
  }

  private SampleField add(Scope scope, String owner, String name, ColumnType type, boolean varies) {
    if (!places.add(List.of(scope, owner, name))) {
      throw new SettingException(
          "A batch would have two fields "
              + Messages.quote(name)
              + " of "
              + (owner.isEmpty() ? scope : owner)
              + ". Rename one, or leave it out of "
              + Setting.COLUMNS
              + ".");
    }
    SampleField field =
        new SampleField(
            scope, owner, name, ArrowFields.plain(type).asIndex(type.dimSize(), false), varies);
    fields.add(field);
    return field;
  }

  /** Those of a part's columns that are wanted, and for edges {@code e_id}. */
  public void gather(Scope scope, String owner, Part part, List<String> wanted) {
    if (part instanceof Part.Edges && wanted.contains(Names.EDGE_ID)) {
      add(scope, owner, Names.EDGE_ID, INT64);
    }
    new TreeMap<>(part.info(graph).columns())
        .forEach(
            (name, type) -> {
              if (wanted.contains(name)) {
                gather(scope, owner, new ColumnRef(part, name), type);
              }
            });
  }

  private void gather(Scope scope, String owner, ColumnRef column, ColumnType type) {
    Optional<Rewrite> rewrite = rule.find(scope, column);
    boolean keepsBound = rewrite.isEmpty() && !(madeUpEdges && scope == Scope.EDGES);
    SampleField field =
        add(
            scope,
            owner,
            column.name(),
            keepsBound ? type : type.asIndex(-1, false),
            rewrite.isPresent());
    sources.put(field, column);
    rewrite.ifPresent(found -> rewrites.put(field, found));
  }

  public void addNodeTypes(List<String> columns) {
    for (String type : graph.nodeTypes().keySet()) {
      add(Scope.NODE_TYPE, type, Names.BATCH_SIZE, INT32);
      add(Scope.NODE_TYPE, type, Names.NUM_SAMPLED_NODES, INT32);
      add(Scope.NODES, type, Names.NODE_ID, INT32);
      gather(Scope.NODES, type, new Part.Nodes(type), columns);
    }
  }

  /** A relation of the batch, with the columns of one of the graph's. */
  public void addRelation(Relation arrivesAs, Relation stored, List<String> columns) {
    String owner = arrivesAs.toString();
    add(Scope.RELATION, owner, Names.NUM_SAMPLED_EDGES, INT32);
    add(Scope.RELATION, owner, Names.EDGE_INDEX, INT32);
    gather(Scope.EDGES, owner, new Part.Edges(stored), columns);
  }

  public Assembly finish(Snapshot snapshot, SampleSchema.Edges edges) {
    return new Assembly(snapshot, SampleSchema.of(fields, edges), sources, rewrites);
  }
}
