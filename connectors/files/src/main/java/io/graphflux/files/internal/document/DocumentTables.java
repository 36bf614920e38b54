package io.graphflux.files.internal.document;

import io.graphflux.GraphFluxException;
import io.graphflux.files.MissingNodes;
import io.graphflux.files.internal.EdgeEdits;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.document.Element.Direction;
import io.graphflux.files.internal.table.KeyDictionary;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Sorts a document's nodes and edges into one table for each type, and imports those tables. */
final class DocumentTables {
  private static final String LABEL = "label";

  private final Document document;
  private final ImportJob job;
  private final TypeAttribute nodeTypes;
  private final TypeAttribute relationNames;
  private final Map<String, ElementTable> nodeTables = new LinkedHashMap<>();
  private final Map<Relation, ElementTable> edgeTables = new LinkedHashMap<>();
  private final KeyDictionary ids = new KeyDictionary();
  private final KeyDictionary labels = new KeyDictionary();
  private final List<String> typeOfNode = new ArrayList<>();

  /** An undirected edge between two types leads the way that the first of its name does. */
  private final Map<Relation, Boolean> turned = new HashMap<>();

  private boolean labelsAreIds = true;
  private boolean labelsAreKeys;
  private long undirected;
  private long dropped;

  DocumentTables(Document document) {
    this.document = document;
    job = document.job;
    nodeTypes = TypeAttribute.ofNodes(document);
    relationNames = TypeAttribute.ofEdges(document);
  }

  void read(Consumer<List<TableSpec>> attributes) {
    if (document.nodes.count() + document.edges.count() == 0) {
      throw new GraphFluxException(
          document.file + " has no nodes. Check that it is the right file.");
    }
    document.nodes.forEach(this::addNode);
    labelsAreKeys =
        document.prefersLabels
            && labels.size() > 0
            && labels.size() == ids.size()
            && ids.size() == document.nodes.count();
    document.edges.forEach(this::addEdge);
    if (undirected > 0) {
      document.edges.forEach(this::addReverse);
    }
    report();
    List<String> usedUp = new ArrayList<>(nodeTypes.usedUp());
    if (labelsAreKeys || labelsAreIds) {
      usedUp.add(LABEL);
    }
    List<TableSpec> tables = new ArrayList<>();
    nodeTables.values().forEach(table -> tables.add(table.describe(usedUp, this::keyOf)));
    edgeTables
        .values()
        .forEach(table -> tables.add(table.describe(relationNames.usedUp(), this::keyOf)));
    if (edgeTables.isEmpty() && nodeTypes.usedUp().isEmpty()) {
      tables.add(tableOf(Relation.DEFAULT).describe(List.of(), this::keyOf));
    }
    attributes.accept(tables);
    TableImporter.read(tables, job);
  }

  /** A node that is listed again goes to its first table, where the importer judges it. */
  private void addNode(Element node, long offset) {
    String id = node.ids().get(0);
    int number = ids.add(new Cell().view(id));
    if (number == typeOfNode.size()) {
      typeOfNode.add(nodeTypes.of(node));
    }
    labelsAreIds &= node.text(LABEL).equals(id);
    if (document.prefersLabels && !node.text(LABEL).isEmpty()) {
      labels.add(new Cell().view(node.text(LABEL)));
    }
    nodeTables
        .computeIfAbsent(
            typeOfNode.get(number),
            type -> new ElementTable(document, TableSpec.ofNodes(type, document.file)))
        .add(node, offset, false);
  }

  private String keyOf(String id) {
    return labelsAreKeys ? labels.text(ids.find(new Cell().view(id))) : id;
  }

  private void addEdge(Element edge, long offset) {
    relationOf(edge)
        .ifPresentOrElse(
            listed -> {
              undirected += isUndirected(edge) ? 1 : 0;
              boolean turn = isTurned(edge, listed);
              tableOf(turn ? turn(listed) : listed).add(edge, offset, turn);
            },
            () -> dropped++);
    if (edgeTables.size() > TypeAttribute.MOST_RELATIONS) {
      throw document.error(
          edge.line(),
          "the types of nodes and edges make more than "
              + Messages.count(TypeAttribute.MOST_RELATIONS)
              + " relations. Rename the attribute of one");
    }
  }

  /**
   * Each undirected edge gets a reverse of its own, so parallel edges keep their number and values.
   * Where the user asks for all reverses, the job adds the missing ones, but not to a relation
   * between two types that has its reverse relation. So those are added here too.
   */
  private void addReverse(Element edge, long offset) {
    relationOf(edge)
        .ifPresent(
            listed -> {
              boolean twoTypes = !listed.source().equals(listed.destination());
              boolean asked = twoTypes && Boolean.TRUE.equals(job.options().undirected);
              if ((asked || isUndirected(edge)) && !edge.ids().get(0).equals(edge.ids().get(1))) {
                boolean turn = isTurned(edge, listed);
                tableOf(twoTypes ? EdgeEdits.reverseOf(turn ? turn(listed) : listed) : listed)
                    .add(edge, offset, !turn);
              }
            });
  }

  private boolean isUndirected(Element edge) {
    return !Boolean.FALSE.equals(job.options().undirected)
        && (edge.direction() == Direction.OF_GRAPH
            ? !document.directed
            : edge.direction() == Direction.UNDIRECTED);
  }

  private boolean isTurned(Element edge, Relation listed) {
    if (!isUndirected(edge)) {
      return false;
    }
    if (turned.putIfAbsent(listed, false) == null) {
      turned.putIfAbsent(turn(listed), true);
    }
    return turned.getOrDefault(listed, false);
  }

  private static Relation turn(Relation relation) {
    return new Relation(relation.destination(), relation.name(), relation.source());
  }

  /** Empty for an edge that is dropped. */
  private Optional<Relation> relationOf(Element edge) {
    return typeOfEnd(edge, 0)
        .flatMap(
            source ->
                typeOfEnd(edge, 1)
                    .map(destination -> new Relation(source, relationNames.of(edge), destination)));
  }

  /** An unknown node is left for the importer to judge, unless it would need a type or a label. */
  private Optional<String> typeOfEnd(Element edge, int end) {
    int node = ids.find(new Cell().view(edge.ids().get(end)));
    if (node >= 0 || (!labelsAreKeys && nodeTypes.usedUp().isEmpty())) {
      return Optional.of(node >= 0 ? typeOfNode.get(node) : Graph.DEFAULT_TYPE);
    }
    if (job.options().missingNodes != MissingNodes.DROP) {
      throw document.error(
          edge.line(),
          "node "
              + Messages.quote(edge.ids().get(end))
              + " is not listed. Add it, or pass "
              + Setting.MISSING_NODES.to("drop"));
    }
    return Optional.empty();
  }

  private ElementTable tableOf(Relation relation) {
    return edgeTables.computeIfAbsent(
        relation, absent -> new ElementTable(document, TableSpec.ofEdges(relation, document.file)));
  }

  private void report() {
    String file = document.file + ": ";
    if (document.prefersLabels && labels.size() > 0) {
      job.notice(
          file
              + (labelsAreKeys
                  ? "the keys are the nodes' labels."
                  : "the keys are the nodes' ids, since labels repeat or are missing."));
    }
    if (undirected > 0) {
      job.notice(
          file
              + Messages.count(undirected)
              + " edges are undirected, and get both directions. To keep them as listed, pass "
              + Setting.DIRECTED
              + ".");
    }
    if (dropped > 0) {
      job.notice(
          file + "dropped " + Messages.count(dropped) + " edges with a node that is not listed.");
    }
    if (!document.leftOut.isEmpty()) {
      job.notice(file + "these are left out: " + Messages.list(document.leftOut) + ".");
    }
  }
}
