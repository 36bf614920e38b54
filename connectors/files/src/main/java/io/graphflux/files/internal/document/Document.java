package io.graphflux.files.internal.document;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.document.Element.Direction;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a parser has found in a file: nodes and edges with attributes, in any order. */
final class Document {
  static final int LONGEST_VALUE = 1 << 24;

  private static final int MOST_LEFT_OUT = 100;
  private static final int ELEMENTS_PER_REPORT = 1 << 12;

  final Path file;
  final ImportJob job;
  final ElementList nodes;
  final ElementList edges;
  final Set<String> leftOut = new LinkedHashSet<>();

  /** The direction of edges that have none of their own. All four formats start undirected. */
  boolean directed;

  /** Whether ids only number the nodes, so that their labels are the better keys. */
  boolean prefersLabels;

  private boolean hasGraph;

  Document(Path file, ImportJob job) {
    this.file = file;
    this.job = job;
    nodes = new ElementList(job.scratch());
    edges = new ElementList(job.scratch());
  }

  /** Adds a node, which has one id, or an edge, which has two. */
  void add(Element element) {
    ElementList list = element.ids().size() == 1 ? nodes : edges;
    if (list.count() % ELEMENTS_PER_REPORT == 0) {
      job.progress("reading " + file, Double.NaN);
    }
    list.add(element);
  }

  /** Adds an object whose members of these names are its ids, and whose others are attributes. */
  void add(int line, JsonNode object, List<String> idNames, Direction direction) {
    List<String> ids = idNames.stream().map(name -> idOf(object, name)).toList();
    Map<String, Value> values = new LinkedHashMap<>();
    flatten("", object, values);
    values.keySet().removeAll(idNames);
    add(new Element(line, ids, direction, values));
  }

  private static String idOf(JsonNode object, String name) {
    if (!object.hasNonNull(name)) {
      throw new IllegalArgumentException(
          "a node or an edge has no " + Messages.quote(name) + ". Give it one");
    }
    JsonNode id = object.get(name);
    return id.isValueNode() ? id.asText() : id.toString();
  }

  private static void flatten(String prefix, JsonNode object, Map<String, Value> values) {
    for (Map.Entry<String, JsonNode> member : object.properties()) {
      if (member.getValue().isObject()) {
        flatten(prefix + member.getKey() + "_", member.getValue(), values);
      } else {
        putOnce(values, prefix + member.getKey(), Value.of(member.getValue()));
      }
    }
  }

  static void putOnce(Map<String, Value> values, String name, Value value) {
    if (values.put(name, value) != null) {
      throw new IllegalArgumentException(
          "a node or an edge has two values of " + Messages.quote(name) + ". Keep one");
    }
  }

  /** Notes something of the file that the graph does not get. */
  void leaveOut(String what) {
    if (leftOut.size() < MOST_LEFT_OUT) {
      leftOut.add(what);
    }
  }

  void leaveOutOfGraph(String attribute) {
    leaveOut("the graph's " + Messages.quote(attribute));
  }

  static IllegalArgumentException nestedGraph() {
    return new IllegalArgumentException(
        "a graph inside a node or an edge is not read. Move its nodes and edges to the top");
  }

  static IllegalArgumentException tooLong() {
    return new IllegalArgumentException(
        "a value has more than " + Messages.count(LONGEST_VALUE) + " characters. Shorten it");
  }

  void startGraph() {
    if (hasGraph) {
      throw secondGraph();
    }
    hasGraph = true;
  }

  static IllegalArgumentException secondGraph() {
    return new IllegalArgumentException("a second graph starts. Save each in a file of its own");
  }

  GraphFluxException error(int line, String cause) {
    return new GraphFluxException(place(line) + ": " + cause + ".");
  }

  String place(int line) {
    return file + ", line " + line;
  }
}
