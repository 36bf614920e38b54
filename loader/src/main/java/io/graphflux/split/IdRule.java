package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.List;

/** Makes one split of the listed items. */
record IdRule(String name, Column ids) implements SplitRule {
  IdRule {
    Names.checkSplit(name);
  }

  @Override
  public Parts divide(Items items) {
    Parts parts = new Parts(List.of(name), items.count());
    for (long id : ids.toLongArray()) {
      if (id < 0 || id >= items.count()) {
        throw new IllegalArgumentException(
            "Split "
                + Messages.quote(name)
                + " has the id "
                + id
                + ", but "
                + items.owner()
                + " has "
                + items.count()
                + " "
                + items.kind()
                + "s, counted from 0.");
      }
      parts.put((int) id, 0);
    }
    return parts;
  }
}
