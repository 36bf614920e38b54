package io.graphflux.files.internal.document;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The attribute that names each node's type or each edge's relation: the first of some usual names
 * that all of them have as text.
 *
 * @param usedUp that attribute, or none
 * @param names each of its values, as the one string that stands for it
 */
record TypeAttribute(List<String> usedUp, Map<String, String> names, String otherwise) {
  static final int MOST_RELATIONS = 1 << 14;

  private static final int MOST_NODE_TYPES = 256;

  /** {@code labelV} and {@code labelE} are TinkerPop's. */
  static TypeAttribute ofNodes(Document document) {
    return new Search(document, document.nodes, "node type", MOST_NODE_TYPES, Names::checkNodeType)
        .among(List.of("node_type", "type", "labelV"), Graph.DEFAULT_TYPE);
  }

  static TypeAttribute ofEdges(Document document) {
    return new Search(
            document,
            document.edges,
            "relation",
            MOST_RELATIONS,
            name -> Names.check("relation", name))
        .among(List.of("edge_type", "relation", "type", "labelE"), Relation.DEFAULT.name());
  }

  String of(Element element) {
    return usedUp.isEmpty()
        ? otherwise
        : names.getOrDefault(element.text(usedUp.get(0)), otherwise);
  }

  private record Search(
      Document document, ElementList elements, String what, int most, Consumer<String> check) {
    TypeAttribute among(List<String> attributes, String otherwise) {
      for (String attribute : attributes.stream().filter(elements::hasAttribute).toList()) {
        String subject = document.file + ": the attribute " + Messages.quote(attribute);
        try {
          Map<String, String> names = valuesOf(attribute);
          document.job.notice(
              subject + " names the " + what + "s. To keep it as a column, rename it.");
          return new TypeAttribute(List.of(attribute), names, otherwise);
        } catch (IllegalArgumentException e) {
          document.job.notice(
              subject + " is a column, and names no " + what + "s. " + e.getMessage());
        }
      }
      return new TypeAttribute(List.of(), Map.of(), otherwise);
    }

    private Map<String, String> valuesOf(String attribute) {
      Map<String, String> names = new HashMap<>();
      elements.forEach(
          (element, offset) -> {
            Value value = element.values().get(attribute);
            if (value == null || value.kind() != Value.Kind.TEXT) {
              throw new IllegalArgumentException(
                  "At line " + element.line() + " it is missing, or is not text.");
            }
            if (names.putIfAbsent(value.text(), value.text()) == null) {
              check.accept(value.text());
            }
            if (names.size() > most) {
              throw new IllegalArgumentException(
                  "It has more than " + Messages.count(most) + " values.");
            }
          });
      return names;
    }
  }
}
