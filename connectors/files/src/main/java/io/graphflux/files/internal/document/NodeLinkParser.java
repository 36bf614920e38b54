package io.graphflux.files.internal.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.internal.document.Element.Direction;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.Reader;
import java.util.List;

/** The JSON of NetworkX's {@code node_link_data}, read one node or edge at a time. */
final class NodeLinkParser {
  /** Python writes NaN and Infinity. */
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Document.LONGEST_VALUE).build())
              .build());

  private final JsonParser json;
  private final Document document;
  private long nodesWithoutId;

  private NodeLinkParser(JsonParser json, Document document) {
    this.json = json;
    this.document = document;
  }

  static void parse(Reader text, Document document) throws IOException {
    try (JsonParser json = MAPPER.createParser(text)) {
      NodeLinkParser parser = new NodeLinkParser(json, document);
      try {
        parser.readGraph();
      } catch (JsonProcessingException e) {
        throw document.error(
            parser.line(),
            "it is not valid JSON at column "
                + json.currentLocation().getColumnNr()
                + ". Fix it, or save it again");
      } catch (IllegalArgumentException e) {
        throw document.error(parser.line(), Messages.clause(e));
      }
    }
  }

  private void readGraph() throws IOException {
    int edgeLists = 0;
    json.nextToken();
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      JsonToken first = json.nextToken();
      switch (key) {
        case "nodes" -> readList(key, List.of("id"));
        case "edges", "links" -> {
          edgeLists++;
          readList(key, List.of("source", "target"));
        }
        case "directed" -> {
          if (!first.isBoolean()) {
            throw new IllegalArgumentException("\"directed\" is neither true nor false. Fix it");
          }
          document.directed = first == JsonToken.VALUE_TRUE;
        }
        case "graph" ->
            MAPPER
                .<JsonNode>readTree(json)
                .fieldNames()
                .forEachRemaining(document::leaveOutOfGraph);
        case "multigraph" -> json.skipChildren();
        default -> {
          document.leaveOut(Messages.quote(key));
          json.skipChildren();
        }
      }
    }
    if (edgeLists != 1) {
      throw new IllegalArgumentException(
          "node-link JSON has one list \"edges\" or \"links\" at its top, and this has "
              + edgeLists
              + ". Save what networkx.node_link_data gives");
    }
    if (json.nextToken() != null) {
      throw Document.secondGraph();
    }
    if (nodesWithoutId > 0) {
      document.job.notice(
          document.file
              + ": "
              + Messages.count(nodesWithoutId)
              + " nodes have no \"id\", and get their position from 0.");
    }
  }

  private void readList(String key, List<String> idNames) throws IOException {
    boolean isList = json.isExpectedStartArrayToken();
    while (isList && json.nextToken() == JsonToken.START_OBJECT) {
      int line = line();
      ObjectNode object = MAPPER.readTree(json);
      if (idNames.size() == 1 && !object.has("id")) {
        nodesWithoutId++;
        object.put("id", document.nodes.count());
      }
      document.add(line, object, idNames, Direction.OF_GRAPH);
    }
    if (json.currentToken() != JsonToken.END_ARRAY) {
      throw new IllegalArgumentException(
          Messages.quote(key)
              + " is not a list of objects. Save what networkx.node_link_data gives");
    }
  }

  private int line() {
    return json.currentLocation().getLineNr();
  }
}
