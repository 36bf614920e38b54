package io.graphflux.live.internal.event;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Json;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Values by column name, as a user gave them. A reader shares one array of names among its rows.
 */
public record Cells(String[] names, Object[] values) {
  public static final Cells NONE = new Cells(new String[0], new Object[0]);

  public Cells plus(String name, Object value) {
    int at = Arrays.asList(names).indexOf(requireNonNull(name));
    int size = at < 0 ? names.length + 1 : names.length;
    Cells more = new Cells(Arrays.copyOf(names, size), Arrays.copyOf(values, size));
    more.names[at < 0 ? size - 1 : at] = name;
    more.values[at < 0 ? size - 1 : at] = requireNonNull(value);
    return more;
  }

  public Cells plus(Cells others) {
    Cells all = this;
    for (int i = 0; i < others.names.length; i++) {
      all = all.plus(others.names[i], others.values[i]);
    }
    return all;
  }

  public Cells only(Predicate<String> wanted) {
    int[] kept = IntStream.range(0, names.length).filter(i -> wanted.test(names[i])).toArray();
    return new Cells(
        Arrays.stream(kept).mapToObj(i -> names[i]).toArray(String[]::new),
        Arrays.stream(kept).mapToObj(i -> values[i]).toArray());
  }

  public Optional<Object> find(String name) {
    int at = Arrays.asList(names).indexOf(name);
    return at < 0 ? Optional.empty() : Optional.of(values[at]);
  }

  @Override
  public String toString() {
    return IntStream.range(0, names.length)
        .mapToObj(
            i ->
                names[i]
                    + "="
                    + Json.tree(values[i] instanceof Instant ? values[i].toString() : values[i]))
        .collect(joining(", "));
  }
}
