package io.graphflux.files.internal.document;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.document.Element.Direction;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.Reader;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** GML: pairs of a key and a value, which is a number, a string, or more pairs in brackets. */
final class GmlParser {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final int DEEPEST = 32;
  private static final Pattern KEY = Pattern.compile("[A-Za-z_][\\w.-]*");
  private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]{1,400}");
  private static final Map<String, Double> NOT_FINITE =
      Map.of(
          "INF",
          Double.POSITIVE_INFINITY,
          "+INF",
          Double.POSITIVE_INFINITY,
          "-INF",
          Double.NEGATIVE_INFINITY);

  /** NetworkX puts this before a list's only item. */
  private static final String LIST_START = "_networkx_list_start";

  private final GmlTokens tokens;
  private final Document document;

  private GmlParser(GmlTokens tokens, Document document) {
    this.tokens = tokens;
    this.document = document;
  }

  static void parse(Reader text, Document document) throws IOException {
    GmlTokens tokens = new GmlTokens(text, document);
    document.prefersLabels = true;
    try {
      new GmlParser(tokens, document).readFile();
    } catch (IllegalArgumentException e) {
      throw document.error(tokens.line(), Messages.clause(e));
    }
  }

  private void readFile() throws IOException {
    for (String key = nextKey(""); !key.isEmpty(); key = nextKey("")) {
      if (!key.equals("graph")) {
        JsonNode value = nextValue(0);
        if (value.isObject()) {
          document.leaveOut(Messages.quote(key));
        }
      } else {
        document.startGraph();
        readGraph();
      }
    }
  }

  private void readGraph() throws IOException {
    String open = tokens.next();
    if (!open.equals("[")) {
      throw unexpected(open, "[");
    }
    for (String key = nextKey("]"); !key.isEmpty(); key = nextKey("]")) {
      int line = tokens.line();
      JsonNode value = nextValue(0);
      switch (key) {
        case "node" -> {
          if (value.has("graph") && value.get("graph").isObject()) {
            throw Document.nestedGraph();
          }
          document.add(line, value, List.of("id"), Direction.OF_GRAPH);
        }
        case "edge" -> addEdge(line, value);
        case "directed" -> document.directed = isOne(value);
        case "multigraph" -> {}
        default -> document.leaveOutOfGraph(key);
      }
    }
  }

  /** In a graph with edges of both kinds, Gephi gives each its own "directed". */
  private void addEdge(int line, JsonNode edge) {
    Direction direction = Direction.OF_GRAPH;
    if (edge instanceof ObjectNode pairs && pairs.has("directed")) {
      direction = isOne(pairs.remove("directed")) ? Direction.DIRECTED : Direction.UNDIRECTED;
    }
    document.add(line, edge, List.of("source", "target"), direction);
  }

  private static boolean isOne(JsonNode flag) {
    if (!flag.asText().matches("[01]")) {
      throw unexpected(flag.toString(), "0 or 1");
    }
    return flag.asInt() == 1;
  }

  /** Empty at the token that ends the pairs. */
  private String nextKey(String end) throws IOException {
    String token = tokens.next();
    if (!token.equals(end) && !KEY.matcher(token).matches()) {
      throw unexpected(token, end.isEmpty() ? "a key" : "a key or ]");
    }
    return token.equals(end) ? "" : token;
  }

  private JsonNode nextValue(int depth) throws IOException {
    String token = tokens.next();
    if (token.equals("[")) {
      return nextPairs(depth + 1);
    }
    if (token.startsWith("\"")) {
      return JSON.textNode(token.substring(1));
    }
    if (INTEGER.matcher(token).matches()) {
      return JSON.numberNode(new BigInteger(token));
    }
    double number =
        NOT_FINITE.getOrDefault(token.toUpperCase(Locale.ROOT), Numbers.parse(token, false));
    if (!Double.isNaN(number) || token.equalsIgnoreCase("NAN")) {
      return JSON.numberNode(number);
    }
    // Gephi writes ids with no quotes.
    if (!KEY.matcher(token).matches()) {
      throw unexpected(token, "a number, text in quotes or [");
    }
    return JSON.textNode(token);
  }

  /** A key that repeats makes a list. */
  private ObjectNode nextPairs(int depth) throws IOException {
    if (depth > DEEPEST) {
      throw new IllegalArgumentException(
          "brackets are nested more than " + DEEPEST + " deep. Flatten the value");
    }
    ObjectNode pairs = JSON.objectNode();
    for (String key = nextKey("]"); !key.isEmpty(); key = nextKey("]")) {
      JsonNode value = nextValue(depth);
      JsonNode earlier = pairs.get(key);
      if (earlier instanceof ArrayNode list) {
        list.add(value);
      } else if (earlier != null) {
        pairs.putArray(key).add(earlier).add(value);
      } else {
        pairs.set(key, LIST_START.equals(value.textValue()) ? JSON.arrayNode() : value);
      }
    }
    return pairs;
  }

  private static IllegalArgumentException unexpected(String token, String wanted) {
    return new IllegalArgumentException(
        token.isEmpty()
            ? "the file ends where GML has " + wanted + ". Check that it is whole"
            : Messages.quote(token) + " stands where GML has " + wanted + ". Fix it");
  }
}
