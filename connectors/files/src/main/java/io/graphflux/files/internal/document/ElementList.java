package io.graphflux.files.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.document.Element.Direction;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A file's nodes, or its edges, in scratch space. All are added before any is read. A text is its
 * length in 4 bytes, and then UTF-8.
 *
 * <pre>
 * | line: 4 | direction: 1 | ids: 1 | each id's text | values: 2 | each: name: 2, kind: 1, text |
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // The bytes never outlast the process.
final class ElementList {
  private static final int MOST_ATTRIBUTES = 4096;

  private final Spill spill;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> numberOfName = new HashMap<>();
  private final Map<String, Value> defaults = new LinkedHashMap<>();
  private @Nullable Rows bytes;
  private long position;
  private long count;

  ElementList(Scratch scratch) {
    spill = new Spill(scratch);
  }

  long count() {
    return count;
  }

  boolean hasAttribute(String name) {
    return numberOfName.containsKey(name);
  }

  /** Gives all that lack an attribute this value, unless it has a default already. */
  void setDefault(String name, Value value) {
    numberOf(name);
    defaults.putIfAbsent(name, value);
  }

  /** A name that no column can have is an {@link IllegalArgumentException}. */
  void add(Element element) {
    spill.addInt(element.line());
    spill.add(element.direction().ordinal(), 1);
    spill.add(element.ids().size(), 1);
    element.ids().forEach(this::addText);
    spill.add(element.values().size(), Short.BYTES);
    element
        .values()
        .forEach(
            (name, value) -> {
              spill.add(numberOf(name), Short.BYTES);
              spill.add(value.kind().ordinal(), 1);
              addText(value.text());
            });
    count++;
  }

  private int numberOf(String name) {
    return numberOfName.computeIfAbsent(
        name,
        absent -> {
          Names.check("column", name);
          if (names.size() == MOST_ATTRIBUTES) {
            throw new IllegalArgumentException(
                "there are more than "
                    + Messages.count(MOST_ATTRIBUTES)
                    + " attributes. Join numbers into lists");
          }
          names.add(name);
          return names.size() - 1;
        });
  }

  private void addText(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    spill.addInt(utf8.length);
    spill.addBytes(utf8);
  }

  /** Gives each in the file's order, with its offset for {@link #at}. */
  void forEach(ObjLongConsumer<Element> action) {
    for (long i = 0, offset = 0; i < count; i++) {
      Element element = at(offset);
      long next = position;
      action.accept(element, offset);
      offset = next;
    }
  }

  Element at(long offset) {
    position = offset;
    int line = nextNumber(Integer.BYTES);
    Direction direction = Direction.values()[nextNumber(1)];
    List<String> ids = nextNumber(1) == 1 ? List.of(nextText()) : List.of(nextText(), nextText());
    Map<String, Value> values = new LinkedHashMap<>(defaults);
    for (int left = nextNumber(Short.BYTES); left > 0; left--) {
      values.put(
          names.get(nextNumber(Short.BYTES)),
          new Value(Value.Kind.values()[nextNumber(1)], nextText()));
    }
    return new Element(line, ids, direction, values);
  }

  private String nextText() {
    byte[] utf8 = new byte[nextNumber(Integer.BYTES)];
    for (int i = 0; i < utf8.length; i++) {
      utf8[i] = nextByte();
    }
    return new String(utf8, UTF_8);
  }

  private int nextNumber(int width) {
    int number = 0;
    for (int i = 0; i < width; i++) {
      number |= Byte.toUnsignedInt(nextByte()) << (i * Byte.SIZE);
    }
    return number;
  }

  private byte nextByte() {
    if (bytes == null) {
      bytes = spill.finish(1);
    }
    return bytes.chunkOf(position).getByte(bytes.offsetOf(position++));
  }
}
