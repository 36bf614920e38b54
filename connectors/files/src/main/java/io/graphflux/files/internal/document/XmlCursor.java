package io.graphflux.files.internal.document;

import io.graphflux.internal.Messages;
import java.io.Reader;
import java.util.Objects;
import java.util.Optional;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Walks down the elements of an XML file. It reads no DTD, and so resolves no entity. */
final class XmlCursor {
  private final XMLStreamReader xml;
  private final Document document;

  interface Walk {
    /** Reads the root's children. Bad input is an {@link IllegalArgumentException}. */
    void from(XmlCursor root) throws XMLStreamException;
  }

  private XmlCursor(XMLStreamReader xml, Document document) {
    this.xml = xml;
    this.document = document;
  }

  static void walk(Reader text, Document document, String root, Walk walk) {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    // With no DTD these would count only the likes of &amp;, of which a large file has many.
    factory.setProperty("jdk.xml.totalEntitySizeLimit", "0");
    factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", "0");
    try {
      new XmlCursor(factory.createXMLStreamReader(text), document).walk(root, walk);
    } catch (XMLStreamException e) {
      String reason = String.valueOf(e.getMessage()).replaceFirst("(?s).*Message: ", "");
      throw document.error(
          e.getLocation() == null ? 1 : Math.max(1, e.getLocation().getLineNumber()),
          "it is not valid XML: "
              + Messages.printable(reason.replaceFirst("\\.$", ""))
              + ". Fix it, or save it again");
    }
  }

  private void walk(String root, Walk walk) throws XMLStreamException {
    try {
      if (!nextChild() || !name().equals(root)) {
        throw new IllegalArgumentException(
            "it does not start with <" + root + ">. Check the file and the ending of its name");
      }
      walk.from(this);
      while (xml.hasNext()) {
        xml.next();
      }
    } catch (IllegalArgumentException e) {
      throw document.error(line(), Messages.clause(e));
    }
  }

  /** Moves into the current element's next child, or else to its end. */
  boolean nextChild() throws XMLStreamException {
    while (xml.next() != XMLStreamConstants.END_ELEMENT && !xml.isStartElement()) {
      if (xml.getEventType() == XMLStreamConstants.DTD) {
        throw new IllegalArgumentException(
            "it has a DOCTYPE, and DTDs and entities are not read. Remove the DOCTYPE");
      }
    }
    return xml.isStartElement();
  }

  /** As {@link #nextChild()}, leaving out children of other names. */
  boolean nextChild(String wanted) throws XMLStreamException {
    while (nextChild()) {
      if (name().equals(wanted)) {
        return true;
      }
      leaveOut();
    }
    return false;
  }

  String name() {
    return xml.getLocalName();
  }

  int line() {
    return xml.getLocation().getLineNumber();
  }

  Optional<String> optional(String attribute) {
    return Optional.ofNullable(xml.getAttributeValue(null, attribute));
  }

  String required(String attribute) {
    return optional(attribute)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "<" + name() + "> has no " + Messages.quote(attribute) + ". Give it one"));
  }

  /** Moves to the element's end, and gives its text. Empty if it holds elements instead. */
  Optional<String> text() throws XMLStreamException {
    StringBuilder text = new StringBuilder();
    boolean plain = true;
    while (xml.next() != XMLStreamConstants.END_ELEMENT) {
      if (xml.isStartElement()) {
        plain = false;
        leaveOut();
      } else if (xml.isCharacters()) {
        text.append(xml.getText());
      }
      if (text.length() > Document.LONGEST_VALUE) {
        throw Document.tooLong();
      }
    }
    return plain ? Optional.of(text.toString()) : Optional.empty();
  }

  /** Skips the element, with a notice. */
  void leaveOut() throws XMLStreamException {
    String prefix = Objects.toString(xml.getPrefix(), "");
    document.leaveOut("<" + prefix + (prefix.isEmpty() ? "" : ":") + name() + ">");
    skip();
  }

  void skip() throws XMLStreamException {
    for (int depth = 1; depth > 0; ) {
      depth += nextChild() ? 1 : -1;
    }
  }
}
