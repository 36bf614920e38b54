package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.SimilarNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Rows;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns values into classes 0 to k - 1, in a given or else sorted order. An empty cell is -1. */
final class LabelReader implements ColumnReader {
  private static final int UNLABELLED = -1;

  private final ImportJob job;

  private final boolean isLabel;
  private final KeyDictionary spellings = new KeyDictionary();
  private final Spill labels;
  private final List<String> given;
  private final Map<String, Integer> givenCodes = new HashMap<>();

  /** With given classes, the code of each spelling. */
  private final IntList codes = new IntList();

  private final CategoryNames names = new CategoryNames();
  private boolean decimalCommas;

  /**
   * In a label, unlike a category, NA is no class, and numbers with fractions are a regression
   * target.
   *
   * @param given the classes, or none to take those that there are
   */
  LabelReader(ImportJob job, boolean isLabel, List<String> given) {
    this.given = given;
    for (String name : given) {
      if (givenCodes.put(name, givenCodes.size()) != null) {
        throw new GraphFluxException(
            "The class " + Messages.quote(name) + " is listed twice. Keep one.");
      }
      names.add(name);
    }
    this.job = job;

    this.isLabel = isLabel;
    labels = new Spill(job.scratch());
  }

  @Override
  public void read(TableSource table, int[] columns) {
    Cell cell = table.cell(columns[0]);
    decimalCommas |= table.hasDecimalCommas();
    int known = spellings.size();
    int spelling = cell.isEmpty() ? UNLABELLED : spellings.add(cell);
    if (spelling == known && given.isEmpty()) {
      refuseSimilar(table, columns[0], spellings.text(spelling));
    } else if (spelling == known) {
      codes.add(codeOf(table, columns[0], spellings.text(spelling)));
    }
    labels.addInt(spelling);
  }

  @Override
  public Object meaning() {
    return given;
  }

  private void refuseSimilar(TableSource table, int column, String text) {
    if (job.options().similarNames == SimilarNames.ERROR
        && !Numbers.isMissing(text)
        && !Numbers.isNumber(text)) {
      Optional<String> other = names.add(text);
      if (other.isPresent()) {
        throw table.error(column, CategoryNames.refusal(other.get(), text));
      }
    }
  }

  private int codeOf(TableSource table, int column, String text) {
    Optional<String> similar = names.find(text);
    String name =
        givenCodes.containsKey(text)
            ? text
            : Double.isFinite(Numbers.parse(text, decimalCommas)) && !text.matches("0[0-9]+")
                ? plainNumber(text)
                : similar
                    .filter(other -> job.options().similarNames == SimilarNames.MERGE)
                    .orElse(text);
    if (givenCodes.containsKey(name) || Numbers.isMissing(text)) {
      return givenCodes.getOrDefault(name, UNLABELLED);
    }
    String advice =
        similar
            .map(other -> CategoryNames.differ(other, text) + ". Spell them alike, or pass ")
            .map(start -> start + Setting.SIMILAR_NAMES.to("merge"))
            .orElse("Fix it, or leave the cell empty");
    throw table.error(
        column,
        String.format(
            "%s is not one of the classes that were declared, or that %s gives: %s. %s",
            Messages.quote(text), Setting.LIKE, Messages.list(given), advice));
  }

  @Override
  public void addMissing() {
    labels.addInt(UNLABELLED);
  }

  @Override
  public Optional<Column> finish(String place) {
    if (!given.isEmpty()) {
      return coded(given, codes.toArray());
    }
    List<String> texts = spellings.texts().map(this::spelling).toList();
    double[] numbers =
        texts.stream().mapToDouble(text -> Numbers.parse(text, decimalCommas)).toArray();
    boolean numeric =
        Arrays.stream(numbers).anyMatch(Double::isFinite)
            && IntStream.range(0, numbers.length)
                .allMatch(i -> Double.isFinite(numbers[i]) || Numbers.isMissing(texts.get(i)));
    List<String> absent = texts.stream().filter(Numbers::isMissing).toList();
    if (!absent.isEmpty() && (numeric || isLabel)) {
      job.notice(place + ": " + Messages.list(absent) + " counts as an empty cell.");
    }
    if (!numeric || holdsCodes(texts)) {
      return classes(
          texts.stream().map(text -> (numeric || isLabel) && Numbers.isMissing(text) ? "" : text),
          Comparator.naturalOrder());
    }
    if (isLabel
        && Arrays.stream(numbers).anyMatch(each -> Double.isFinite(each) && each % 1 != 0)) {
      return column(
          ColumnType.of(ElementType.FLOAT64),
          at -> Double.doubleToLongBits(at == UNLABELLED ? Double.NaN : numbers[(int) at]));
    }
    // 1 and 1.0 are one class, and a cell such as NA is none.
    return classes(
        texts.stream().map(LabelReader::plainNumber), Comparator.comparing(BigDecimal::new));
  }

  private String spelling(String text) {
    boolean merges = job.options().similarNames == SimilarNames.MERGE;
    return merges && !Numbers.isMissing(text) ? CategoryNames.merged(text) : text;
  }

  /** Whether reading these as numbers would lose a leading zero, or merge two categories. */
  private boolean holdsCodes(List<String> texts) {
    List<String> present = texts.stream().filter(text -> !Numbers.isMissing(text)).toList();
    return present.stream().anyMatch(text -> text.matches("0[0-9]+"))
        || (!isLabel
            && present.stream().map(LabelReader::plainNumber).distinct().count() < present.size());
  }

  private static String plainNumber(String text) {
    return Numbers.isMissing(text)
        ? ""
        : Numbers.isPlainInteger(text)
            ? text
            : BigDecimal.valueOf(Numbers.parse(text, true)).stripTrailingZeros().toPlainString();
  }

  private Optional<Column> classes(Stream<String> nameOfSpelling, Comparator<String> order) {
    List<String> all = nameOfSpelling.toList();
    List<String> classes =
        all.stream().filter(name -> !name.isEmpty()).distinct().sorted(order).toList();
    ToIntFunction<String> code =
        name -> name.isEmpty() ? UNLABELLED : Collections.binarySearch(classes, name, order);
    return coded(classes, all.stream().mapToInt(code).toArray());
  }

  private Optional<Column> coded(List<String> classes, int[] classOf) {
    return column(
        ColumnType.of(ElementType.INT64).withClasses(classes),
        spelling -> spelling == UNLABELLED ? UNLABELLED : classOf[(int) spelling]);
  }

  private Optional<Column> column(ColumnType type, LongUnaryOperator bitsOfSpelling) {
    Rows spelt = labels.finish(Integer.BYTES);
    Rows rows = Rows.allocate(job.scratch(), spelt.count(), Long.BYTES);
    for (long row = 0; row < spelt.count(); row++) {
      rows.putInteger(row, bitsOfSpelling.applyAsLong(spelt.integer(row)));
    }
    return Optional.of(job.scratch().column(type, rows));
  }
}
