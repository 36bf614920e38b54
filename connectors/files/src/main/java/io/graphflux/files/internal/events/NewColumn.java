package io.graphflux.files.internal.events;

import io.graphflux.files.internal.cell.Inference;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Chooses the type of a new store's column: one that keeps the values that were seen, and on a
 * stream also those that are likely to follow.
 */
final class NewColumn {
  /** Plans and models take times and classes only as whole numbers. */
  private static final Pattern TIME_OR_CLASS = Pattern.compile("(?i)y|label|ts?|.*time(stamp)?");

  /** Numbers of so many digits are times or ids, and never get a fraction. */
  private static final int DIGITS_OF_AN_ID = 9;

  private static final int DIGITS_OF_FLOAT32 = 9;

  private final String name;
  private final EventOptions options;
  private final boolean isStream;
  private final boolean isFeatures;
  private final Inference cells;
  private boolean hasShortInteger;
  private boolean fitsFloat32 = true;
  private boolean hasLongItem;

  NewColumn(String name, EventOptions options, boolean isStream) {
    this.name = name;
    this.options = options;
    this.isStream = isStream;
    isFeatures = name.equals(Names.FEATURES) || name.equals(Names.EDGE_FEATURES);
    cells = new Inference(options.text);
  }

  void addText(String cell) {
    cells.addText(cell);
  }

  void add(String cell, boolean decimalCommas) {
    Inference.Kind kind = cells.add(cell, decimalCommas);
    hasShortInteger |= kind == Inference.Kind.INTEGER && cell.length() < DIGITS_OF_AN_ID;
    if (kind == Inference.Kind.LIST) {
      Numbers.items(cell).forEach(this::addItem);
    }
  }

  /** A model takes its features as float32, so their fractions may be rounded. */
  private void addItem(String item) {
    double value = Numbers.parse(item, false);
    hasLongItem |= Math.abs(value) >= 0x1p53;
    if (fitsFloat32 && !Double.isNaN(value) && (float) value != value) {
      fitsFloat32 = value != Math.rint(value) && (isFeatures || keepsDigits(value));
    }
  }

  private static boolean keepsDigits(double value) {
    BigDecimal given = BigDecimal.valueOf(value);
    return given.precision() <= DIGITS_OF_FLOAT32
        && new BigDecimal((float) value).round(new MathContext(given.precision())).compareTo(given)
            == 0;
  }

  /** Gives a notice if it is text, and the user may have meant otherwise. */
  ColumnType chooseType() {
    ColumnType seen = cells.typeOfMost();
    if (!seen.shape().isEmpty()) {
      return ColumnType.of(elementOfVector(seen.element()), seen.width());
    }
    TimeUnit unit = seen.timeUnit().orElse(null);
    if (unit == TimeUnit.MILLISECONDS || (unit == TimeUnit.SECONDS && isStream)) {
      return ColumnType.time(TimeUnit.MICROSECONDS);
    }
    if (seen.element() == ElementType.TEXT) {
      cells.surprisingText().ifPresent(this::noticeText);
    }
    return seen.equals(ColumnType.of(ElementType.INT64)) && mayGetFractions()
        ? ColumnType.of(ElementType.FLOAT64)
        : seen;
  }

  private ElementType elementOfVector(ElementType seen) {
    if (fitsFloat32 && (isFeatures || !isStream)) {
      return ElementType.FLOAT32;
    }
    return seen == ElementType.INT64 && (hasLongItem || !isStream) ? seen : ElementType.FLOAT64;
  }

  private boolean mayGetFractions() {
    return isStream
        && hasShortInteger
        && cells.count(Inference.Kind.LONG_INTEGER) == 0
        && !name.equals(options.timeColumn)
        && !TIME_OR_CLASS.matcher(name).matches();
  }

  private void noticeText(String text) {
    options.text.notices.accept(
        String.format(
            "%s is a column of text, since %s is not a number or a time.",
            Messages.quote(name), Messages.quote(text)));
  }
}
