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

/** GraphML: keys that declare the attributes, and then one graph. */
final class GraphMlParser {
  private final XmlCursor xml;
  private final Document document;
  private final Map<String, Declaration> keys = new HashMap<>();

  private GraphMlParser(XmlCursor xml, Document document) {
    this.xml = xml;
    this.document = document;
  }

  static void parse(Reader text, Document document) {
    XmlCursor.walk(text, document, "graphml", xml -> new GraphMlParser(xml, document).readRoot());
  }

  private void readRoot() throws XMLStreamException {
    while (xml.nextChild()) {
      if (xml.name().equals("key")) {
        readKey();
      } else if (!xml.name().equals("graph")) {
        readOther();
      } else {
        document.startGraph();
        readGraph();
      }
    }
  }

  private void readKey() throws XMLStreamException {
    String id = xml.required("id");
    String owner = xml.optional("for").orElse("all");
    Declaration key =
        new Declaration(xml.optional("attr.name").orElse(id), xml.optional("attr.type").orElse(""));
    // Some writers give a key of nodes and a key of edges the same id.
    keys.put(id, key);
    keys.put(owner + " " + id, key);
    Optional<Value> byDefault = key.readDefault(xml);
    if (owner.equals("node") || owner.equals("all")) {
      byDefault.ifPresent(value -> document.nodes.setDefault(key.name(), value));
    }
    if (owner.equals("edge") || owner.equals("all")) {
      byDefault.ifPresent(value -> document.edges.setDefault(key.name(), value));
    }
  }

  private void readGraph() throws XMLStreamException {
    document.directed =
        choose("edgedefault", Map.of("directed", true, "undirected", false)).orElse(false);
    while (xml.nextChild()) {
      switch (xml.name()) {
        case "node" -> readElement(List.of(xml.required("id")), Direction.OF_GRAPH);
        case "edge" ->
            readElement(
                List.of(xml.required("source"), xml.required("target")),
                choose("directed", Map.of("true", true, "1", true, "false", false, "0", false))
                    .map(directed -> directed ? Direction.DIRECTED : Direction.UNDIRECTED)
                    .orElse(Direction.OF_GRAPH));
        case "hyperedge" ->
            throw new IllegalArgumentException(
                "a hyperedge is not read. Write it as a node with an edge to each of its ends");
        default -> readOther();
      }
    }
  }

  private Optional<Boolean> choose(String attribute, Map<String, Boolean> choices) {
    return xml.optional(attribute).map(word -> Messages.named(choices, word, attribute + " value"));
  }

  private void readElement(List<String> ids, Direction direction) throws XMLStreamException {
    int line = xml.line();
    String owner = xml.name();
    Map<String, Value> values = new LinkedHashMap<>();
    while (xml.nextChild()) {
      if (xml.name().equals("data")) {
        Declaration key = keyOfData(owner);
        xml.text().ifPresent(text -> Document.putOnce(values, key.name(), key.value(text)));
      } else if (xml.name().equals("graph")) {
        throw Document.nestedGraph();
      } else {
        xml.leaveOut();
      }
    }
    document.add(new Element(line, ids, direction, values));
  }

  private void readOther() throws XMLStreamException {
    if (xml.name().equals("data")) {
      document.leaveOutOfGraph(keyOfData("graph").name());
      xml.skip();
    } else {
      xml.leaveOut();
    }
  }

  private Declaration keyOfData(String owner) {
    String id = xml.required("key");
    return Declaration.of(keys, keys.containsKey(owner + " " + id) ? owner + " " + id : id);
  }
}
