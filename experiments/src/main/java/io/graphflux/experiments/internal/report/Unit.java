package io.graphflux.experiments.internal.report;

import java.util.Locale;

/** How a figure is written for a reader. */
enum Unit {
  COUNT,
  RATE,
  SHARE,
  MEBIBYTES,
  MILLIS;

  static final double MEBIBYTE = 1 << 20;

  String format(double value) {
    if (!Double.isFinite(value)) {
      return "-";
    }
    return switch (this) {
      case COUNT -> String.format(Locale.ROOT, "%,.0f", value);
      case RATE -> rounded(value);
      case SHARE -> String.format(Locale.ROOT, "%.1f%%", 100 * value);
      case MEBIBYTES -> rounded(value) + " MiB";
      case MILLIS -> rounded(value) + " ms";
    };
  }

  private static String rounded(double value) {
    String pattern = value >= 100 ? "%,.0f" : value >= 1 ? "%.1f" : "%.2f";
    return String.format(Locale.ROOT, pattern, value);
  }
}
