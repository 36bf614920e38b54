package io.graphflux.cli.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.ZipFile;

/**
 * Feeds of payments with late labels. Account {@code aI} is a thief if I mod 5 is 0, which its x
 * shows, and new accounts come all the time. A payment's amount is high if it is fraud.
 */
final class PaymentFeeds {
  static final String NODE_LABELS = "--labels fraud --fanout 3,3 --batch-size 20";
  static final String LINK_LABELS = "--links edge --time time " + NODE_LABELS;
  static final String NEGATIVES = "--links edge --negatives 3 --fanout 3 --batch-size 20";

  private PaymentFeeds() {}

  /** For each of some accounts: it comes, it pays, and the account before it gets its label. */
  static String events(String plan, int first, int end) {
    StringBuilder lines = new StringBuilder();
    for (int id = first; id < end; id++) {
      if (!plan.equals(NEGATIVES)) {
        lines.append("{'key': 'a%d', 'x': [%d.0, 1.0]}%n".formatted(id, isThief(id)));
      }
      lines.append(
          "{'src': 'a%d', 'dst': 'a%d', 'time': %d, 'edge_attr': [%d.5, 1.0]}%n"
              .formatted(id, payee(id), id + 1, isFraud(id)));
      if (id > 0 && !plan.equals(NEGATIVES)) {
        lines.append(label(plan, id - 1));
      }
    }
    return lines.toString().replace('\'', '"');
  }

  private static String label(String plan, int id) {
    return plan.equals(LINK_LABELS)
        ? "{'event': 'label', 'src': 'a%d', 'dst': 'a%d', 'fraud': %d}%n"
            .formatted(id, payee(id), isFraud(id))
        : "{'event': 'label', 'key': 'a%d', 'fraud': %d}%n".formatted(id, isThief(id));
  }

  private static int isThief(int id) {
    return id % 5 == 0 ? 1 : 0;
  }

  private static int isFraud(int id) {
    return id % 7 == 0 ? 1 : 0;
  }

  private static int payee(int id) {
    return id % 3;
  }

  /** Appends to the store's file of events, and feeds what is new. */
  static Path feed(Path store, String plan, String events) throws IOException {
    Path file = store.resolveSibling(store.getFileName() + ".jsonl");
    Files.writeString(file, events, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    Call.output("feed", store, file, plan, "--stop-at-reject --linger 60");
    return store;
  }

  /** Records twenty seeds to a batch, for the accounts up to {@code end}. */
  static Path feed(Path store, String plan, int first, int end) throws IOException {
    return feed(store, plan, events(plan, first, end));
  }

  static byte[] entry(Path model, String name) throws IOException {
    try (ZipFile zip = new ZipFile(model.toFile())) {
      return zip.getInputStream(zip.getEntry(name)).readAllBytes();
    }
  }
}
