package io.graphflux.cli.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A command's results, printed as text or as JSON. A NaN is left out of the text, and is null in
 * JSON.
 */
final class Report {
  private final ObjectNode json = Json.newObject();
  private final List<String> lines = new ArrayList<>();

  Report share(String key, String label, double value) {
    return decimal(key, label, value, "%.3f");
  }

  Report rate(String key, String label, double value) {
    return decimal(key, label, value, "%,.1f");
  }

  Report seconds(String key, String label, double value) {
    return decimal(key, label, value, "%.3f s");
  }

  Report count(String key, String label, long value) {
    json.put(key, value);
    return line(label, Messages.count(value));
  }

  Report bytes(String key, String label, double value) {
    json.put(key, Math.round(value));
    return line(label, Messages.bytes(Math.round(value)));
  }

  Report text(String key, String label, String value) {
    json.put(key, value);
    return line(label, value);
  }

  void print(Console console, boolean asJson) {
    console.result(asJson ? json.toString() : String.join("\n", lines));
  }

  private Report decimal(String key, String label, double value, String format) {
    if (Double.isNaN(value)) {
      json.putNull(key);
      return this;
    }
    json.put(key, Math.round(value * 1e6) / 1e6);
    return line(label, String.format(Locale.ROOT, format, value));
  }

  private Report line(String label, String value) {
    lines.add(String.format(Locale.ROOT, "%-20s %s", label, value));
    return this;
  }
}
