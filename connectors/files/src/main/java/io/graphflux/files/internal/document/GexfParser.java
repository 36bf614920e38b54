package io.graphflux.files.internal.document;

import io.graphflux.files.internal.document.Element.Direction;
import io.graphflux.internal.Messages;
import java.io.Reader;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.stream.XMLStreamException;

/** GEXF 1.1 to 1.3, without what changes over time. */
final class GexfParser {
  private static final String WEIGHT = "weight";
  private static final Map<String, Direction> DIRECTIONS =
      Map.of(
          "directed", Direction.DIRECTED,
          "undirected", Direction.UNDIRECTED,
          "mutual", Direction.UNDIRECTED);
  private static final List<String> TIMES =
      List.of("start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals");

  private final XmlCursor xml;
  private final Document document;
  private final Map<String, Declaration> ofNodes = new HashMap<>();

  /** Gephi uses this attribute without declaring it. */
  private final Map<String, Declaration> ofEdges =
      new HashMap<>(Map.of(WEIGHT, new Declaration(WEIGHT, "double")));

  private GexfParser(XmlCursor xml, Document document) {
    this.xml = xml;
    this.document = document;
  }

  static void parse(Reader text, Document document) {
    XmlCursor.walk(text, document, "gexf", xml -> new GexfParser(xml, document).readRoot());
    if (document.edges.hasAttribute(WEIGHT)) {
      document.edges.setDefault(WEIGHT, Value.declared("double", "1"));
    }
  }

  private void readRoot() throws XMLStreamException {
    while (xml.nextChild()) {
      if (!xml.name().equals("graph")) {
        // The format allows only <meta> here, which says who wrote the file.
        xml.skip();
      } else {
        document.startGraph();
        readGraph();
      }
    }
  }

  private void readGraph() throws XMLStreamException {
    String direction = xml.optional("defaultedgetype").orElse("undirected");
    document.directed = Messages.named(DIRECTIONS, direction, "edge type") == Direction.DIRECTED;
    while (xml.nextChild()) {
      switch (xml.name()) {
        case "attributes" -> readDeclarations(xml.required("class").equals("node"));
        case "nodes" -> {
          while (xml.nextChild("node")) {
            readElement(List.of(xml.required("id")), ofNodes);
          }
        }
        case "edges" -> {
          while (xml.nextChild("edge")) {
            readElement(List.of(xml.required("source"), xml.required("target")), ofEdges);
          }
        }
        default -> xml.leaveOut();
      }
    }
  }

  private void readDeclarations(boolean forNodes) throws XMLStreamException {
    while (xml.nextChild("attribute")) {
      String id = xml.required("id");
      Declaration declared =
          new Declaration(xml.optional("title").orElse(id), xml.optional("type").orElse(""));
      (forNodes ? ofNodes : ofEdges).put(id, declared);
      declared
          .readDefault(xml)
          .ifPresent(
              value ->
                  (forNodes ? document.nodes : document.edges).setDefault(declared.name(), value));
    }
  }

  private void readElement(List<String> ids, Map<String, Declaration> declared)
      throws XMLStreamException {
    int line = xml.line();
    Optional<String> type = xml.optional("type");
    Map<String, Value> own = new LinkedHashMap<>();
    // NetworkX writes an edge's attribute "type" where the direction belongs.
    type.filter(word -> !DIRECTIONS.containsKey(word))
        .ifPresent(word -> own.put("type", Value.ofText(word)));
    for (String name : List.of("label", "kind", "pid")) {
      xml.optional(name).ifPresent(text -> own.put(name, Value.ofText(text)));
    }
    for (String name : TIMES) {
      xml.optional(name).ifPresent(text -> own.put(name, new Value(Value.Kind.UNTYPED, text)));
    }
    xml.optional(WEIGHT).ifPresent(text -> own.put(WEIGHT, Value.declared("double", text)));
    Map<String, Value> values = new LinkedHashMap<>();
    while (xml.nextChild()) {
      switch (xml.name()) {
        case "attvalues" -> readValues(declared, values);
        case "nodes", "edges" -> throw Document.nestedGraph();
        default -> xml.leaveOut();
      }
    }
    own.forEach(
        (name, value) -> {
          Value other = values.putIfAbsent(name, value);
          if (other != null && !other.equals(value)) {
            document.leaveOut(name + "=\"...\" where an <attvalue> has that name");
          }
        });
    document.add(
        new Element(line, ids, type.map(DIRECTIONS::get).orElse(Direction.OF_GRAPH), values));
  }

  private void readValues(Map<String, Declaration> declared, Map<String, Value> values)
      throws XMLStreamException {
    while (xml.nextChild("attvalue")) {
      // Version 1.0 says id in place of for.
      Declaration attribute =
          Declaration.of(declared, xml.optional("id").orElseGet(() -> xml.required("for")));
      if (TIMES.stream().map(xml::optional).anyMatch(Optional::isPresent)) {
        document.leaveOut("the values over time of " + Messages.quote(attribute.name()));
      } else {
        Document.putOnce(values, attribute.name(), attribute.value(xml.required("value")));
      }
      xml.skip();
    }
  }
}
