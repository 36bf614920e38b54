package io.graphflux.experiments.internal.spec;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.constructor.StandardConstructor;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** A YAML value that knows its file, line and key, and names them in every error. */
public final class Yaml {
  private static final int LONGEST = 1 << 20;
  // Aliases of collections are refused, since a few of them can stand for a tree of any size.
  private static final LoadSettings SETTINGS =
      LoadSettings.builder()
          .setSchema(new CoreSchema())
          .setCodePointLimit(LONGEST)
          .setMaxAliasesForCollections(0)
          .build();

  private final Path file;
  private final int line;
  private final String key;

  /** A scalar, or a list or map of {@code Yaml}; null where it is left out. */
  private final @Nullable Object value;

  private Yaml(Path file, int line, String key, @Nullable Object value) {
    this.file = file;
    this.line = line;
    this.key = key;
    this.value = value;
  }

  static Yaml read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      Yaml root = new Yaml(file, 1, "", null);
      return new Compose(SETTINGS).composeInputStream(in).map(root::holding).orElse(root);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    } catch (MarkedYamlEngineException e) {
      throw new IllegalArgumentException(
          file
              + e.getProblemMark().map(mark -> ", line " + (mark.getLine() + 1)).orElse("")
              + ": not valid YAML: "
              + e.getProblem()
              + ".",
          e);
    } catch (YamlEngineException e) {
      throw new IllegalArgumentException(
          file
              + ": "
              + (e.getCause() instanceof CharacterCodingException
                  ? "it is not UTF-8. Save it as that"
                  : Messages.clause(e))
              + ".",
          e);
    } catch (StackOverflowError e) {
      throw new IllegalArgumentException(file + ": it is nested too deeply.", e);
    }
  }

  private Yaml holding(Node node) {
    if (node instanceof MappingNode mapping) {
      Map<String, Yaml> members = new LinkedHashMap<>();
      for (NodeTuple entry : mapping.getValue()) {
        if (!(entry.getKeyNode() instanceof ScalarNode name)) {
          throw child("?", entry.getKeyNode()).error("a key must be text.");
        }
        Yaml member = child(name.getValue(), name).holding(entry.getValueNode());
        if (members.put(name.getValue(), member) != null) {
          throw member.error("it is given twice. Keep one.");
        }
      }
      return as(members);
    }
    if (node instanceof SequenceNode sequence) {
      List<Node> items = sequence.getValue();
      return as(
          IntStream.range(0, items.size())
              .mapToObj(i -> child(Integer.toString(i), items.get(i)).holding(items.get(i)))
              .toList());
    }
    try {
      return as(new StandardConstructor(SETTINGS).constructSingleDocument(Optional.of(node)));
    } catch (YamlEngineException e) {
      throw error("YAML cannot read the value. Put text in quotes.");
    }
  }

  private Yaml child(String name, Node node) {
    return new Yaml(file, node.getStartMark().map(Mark::getLine).orElse(0) + 1, keyOf(name), null);
  }

  private String keyOf(String name) {
    return key.isEmpty() ? name : key + "." + name;
  }

  /** Another value in this place. */
  Yaml as(@Nullable Object other) {
    return new Yaml(file, line, key, other);
  }

  /** This tree with a value put at a path of keys and list positions. */
  Yaml with(List<String> path, Yaml replacement) {
    if (path.isEmpty()) {
      return new Yaml(file, replacement.line, key, replacement.value);
    }
    String name = path.get(0);
    List<String> rest = path.subList(1, path.size());
    if (isList()) {
      List<Yaml> items = new ArrayList<>(list());
      if (!name.matches("[0-9]{1,6}") || Integer.parseInt(name) >= items.size()) {
        throw replacement.error(
            key + " is a list of " + items.size() + ", so name a position in it, counted from 0.");
      }
      items.set(Integer.parseInt(name), items.get(Integer.parseInt(name)).with(rest, replacement));
      return as(items);
    }
    if (isPresent() && !isMap()) {
      throw replacement.error(key + " has no keys.");
    }
    Map<String, Yaml> members = new LinkedHashMap<>(map());
    members.put(
        name,
        members
            .getOrDefault(name, new Yaml(file, replacement.line, keyOf(name), null))
            .with(rest, replacement));
    return as(members);
  }

  /** The error of this value. The cause ends with a full stop. */
  public IllegalArgumentException error(String cause) {
    return new IllegalArgumentException(
        file + ", line " + line + ": " + (key.isEmpty() ? "" : Messages.quote(key) + ": ") + cause);
  }

  /** Runs a check that knows nothing of the file, and puts this place before its error. */
  public <T> T check(Supplier<T> check) {
    try {
      return check.get();
    } catch (IllegalArgumentException | GraphFluxException e) {
      throw error(Messages.clause(e) + ".");
    }
  }

  public Yaml get(String name) {
    return map().getOrDefault(name, new Yaml(file, line, keyOf(name), null));
  }

  Yaml allowOnly(String... names) {
    map()
        .forEach(
            (name, member) -> {
              if (!List.of(names).contains(name)) {
                throw member.error(
                    "unknown key. The keys here are " + String.join(", ", names) + ".");
              }
            });
    return this;
  }

  boolean isPresent() {
    return value != null;
  }

  boolean isList() {
    return value instanceof List;
  }

  boolean isMap() {
    return value instanceof Map;
  }

  @SuppressWarnings("unchecked") // Only this class makes the map.
  Map<String, Yaml> map() {
    expect(value == null || isMap(), "keys with values");
    return value == null ? Map.of() : (Map<String, Yaml>) value;
  }

  /** A list's items; a value that is no list stands for itself, and one left out for none. */
  @SuppressWarnings("unchecked") // Only this class makes the list.
  List<Yaml> list() {
    return value == null ? List.of() : isList() ? (List<Yaml>) value : List.of(this);
  }

  String text(String otherwise) {
    expect(!isMap() && !isList(), "text");
    return value == null ? otherwise : value.toString();
  }

  boolean bool() {
    expect(value == null || value instanceof Boolean, "true or false");
    return value instanceof Boolean flag && flag;
  }

  double number(double otherwise, double least, double most) {
    return value == null ? otherwise : number(least, most);
  }

  double number(double least, double most) {
    double number = value instanceof Number given ? given.doubleValue() : Double.NaN;
    expect(
        number >= least && number <= most, "a number from " + shown(least) + " to " + shown(most));
    return number;
  }

  int whole(int otherwise, int least, int most) {
    return value == null ? otherwise : whole(least, most);
  }

  int whole(int least, int most) {
    double number = value instanceof Number given ? given.doubleValue() : Double.NaN;
    expect(
        number >= least && number <= most && number == Math.rint(number),
        "a whole number from " + least + " to " + most);
    return (int) number;
  }

  Path path() {
    String name = text("");
    return check(() -> file.toAbsolutePath().resolveSibling(name));
  }

  /** Plain maps, lists and scalars. */
  Object plain() {
    if (isMap()) {
      Map<String, Object> members = new LinkedHashMap<>();
      map().forEach((name, member) -> members.put(name, member.plain()));
      return members;
    }
    if (value == null) {
      throw error("it has no value.");
    }
    return isList() ? list().stream().map(Yaml::plain).toList() : value;
  }

  private static String shown(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  private void expect(boolean holds, String kind) {
    if (!holds) {
      throw error(
          value == null
              ? "it is missing. Give " + kind + "."
              : "it must be "
                  + kind
                  + ", not "
                  + (isMap() ? "keys with values" : isList() ? "a list" : Messages.quote(value))
                  + ".");
    }
  }
}
