package io.graphflux.files.internal.neo;

import io.graphflux.files.MissingNodes;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.KeyDictionary;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.IntList;
import java.util.ArrayList;
import java.util.List;

/** Gives each node a type: its id space, or in the global space its first label. */
final class NodeTypes {
  private static final int MOST_TYPES = 256;

  private final ImportJob job;
  private final List<String> types = new ArrayList<>();
  private final KeyDictionary globalIds = new KeyDictionary();
  private final IntList typeOfGlobalId = new IntList();

  NodeTypes(ImportJob job) {
    this.job = job;
  }

  /** Takes in a row of a node file, and gives its type. */
  String learn(Header header, TableSource row) {
    int id = header.column(Field.ID);
    if (!header.space(id).isEmpty()) {
      return checked(header.space(id), row, id);
    }
    int label = header.column(Field.LABEL);
    String first = label < 0 ? "" : row.cell(label).toString().split(";", 2)[0].strip();
    String type = first.isEmpty() ? Graph.DEFAULT_TYPE : first;
    if (!types.contains(type)) {
      types.add(checked(type, row, label));
    }
    if (types.size() > MOST_TYPES) {
      throw row.error(
          "first labels make more than "
              + MOST_TYPES
              + " node types. Take the labels out, or in Neo4j's files name an id space, as in"
              + " :ID(item)");
    }
    if (globalIds.add(row.cell(id)) == typeOfGlobalId.size()) {
      typeOfGlobalId.add(types.indexOf(type));
    } else if (!of(header, row, id).equals(type)) {
      throw row.error(
          id,
          "node "
              + Messages.quote(row.cell(id))
              + " is also a "
              + Messages.quote(of(header, row, id))
              + ". Give it one label, or in Neo4j's files give each its own id space, as in"
              + " :ID(Movie)");
    }
    return type;
  }

  /** The type of the node that a cell names. An unknown one is left for the importer to judge. */
  String of(Header header, TableSource row, int column) {
    if (!header.space(column).isEmpty()) {
      return checked(header.space(column), row, column);
    }
    int known = globalIds.find(row.cell(column));
    if (known >= 0) {
      return types.get(typeOfGlobalId.array()[known]);
    }
    if (types.size() > 1 && job.options().missingNodes != MissingNodes.DROP) {
      throw row.error(
          column,
          "node "
              + Messages.quote(row.cell(column))
              + " is in no node file, so it has no type. Add it to one, or pass "
              + Setting.MISSING_NODES.to("drop"));
    }
    return types.isEmpty() ? Graph.DEFAULT_TYPE : types.get(0);
  }

  private static String checked(String type, TableSource row, int column) {
    if (type.indexOf(':') >= 0) {
      throw row.error(
          column,
          Messages.quote(type) + " would be a node type, whose name has no colon. Rename it");
    }
    return type;
  }
}
