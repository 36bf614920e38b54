package io.graphflux.files.internal.document;

import io.graphflux.internal.Messages;
import java.util.Map;
import java.util.Optional;
import javax.xml.stream.XMLStreamException;

/** An attribute as GraphML or GEXF declares it. */
record Declaration(String name, String type) {
  static Declaration of(Map<String, Declaration> declared, String id) {
    Declaration found = declared.get(id);
    if (found == null) {
      throw new IllegalArgumentException(
          "the attribute " + Messages.quote(id) + " is not declared. Declare it before its use");
    }
    return found;
  }

  Value value(String text) {
    return Value.declared(type, text);
  }

  /** Reads the children of the element that declares it. */
  Optional<Value> readDefault(XmlCursor xml) throws XMLStreamException {
    Optional<Value> found = Optional.empty();
    while (xml.nextChild("default")) {
      found = xml.text().map(this::value);
    }
    return found;
  }
}
