package io.graphflux.files.internal;

import io.graphflux.files.DuplicateNodes;
import io.graphflux.files.GraphImport;
import io.graphflux.files.MissingFeatures;
import io.graphflux.files.MissingNodes;
import io.graphflux.files.SimilarNames;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The options of an import, as {@link GraphImport} documents them. Null means not set. */
public final class ImportOptions {
  public @Nullable Boolean header;
  public @Nullable Character separator;
  public @Nullable Charset encoding;
  public @Nullable Boolean comments;
  public @Nullable Boolean quotes;
  public @Nullable Boolean decimalCommas;
  public MissingNodes missingNodes = MissingNodes.ERROR;
  public DuplicateNodes duplicateNodes = DuplicateNodes.ERROR;
  public MissingFeatures missingFeatures = MissingFeatures.ERROR;
  public SimilarNames similarNames = SimilarNames.ERROR;
  public @Nullable Likeness like;
  public boolean fitVectors;
  public @Nullable ElementType featureType;
  public @Nullable TimeUnit timeUnit;
  public @Nullable TimeUnit epochUnit;
  public @Nullable DateTimeFormatter dateFormat;
  public @Nullable Boolean undirected;
  public boolean dropSelfLoops;

  public Consumer<String> notices = LoggerFactory.getLogger(GraphImport.class)::info;
  public ObjDoubleConsumer<String> progress = (step, share) -> {};

  /** What a new recipe does with gaps, or one that continues {@code given}. */
  public Recipe.Missing missingIn(@Nullable Recipe given) {
    return choose(
        Setting.MISSING_FEATURES,
        Recipe.Missing.valueOf(missingFeatures.name()),
        given == null ? Recipe.Missing.ERROR : given.missing(),
        Recipe.Missing.ERROR);
  }

  /** Likewise, with similar names. */
  public Recipe.Similar similarIn(@Nullable Recipe given) {
    return choose(
        Setting.SIMILAR_NAMES,
        Recipe.Similar.valueOf(similarNames.name()),
        given == null ? Recipe.Similar.ERROR : given.similar(),
        Recipe.Similar.ERROR);
  }

  private static <T extends Enum<T>> T choose(Setting setting, T own, T given, T unsaid) {
    if (own != unsaid && given != unsaid && own != given) {
      throw new SettingException(
          "The features must be made as in the earlier store, with "
              + setting.to(given.name().toLowerCase(Locale.ROOT))
              + ". Leave out "
              + setting
              + ".");
    }
    return own == unsaid ? given : own;
  }

  public static char checkSeparator(char separator) {
    if ("\"\r\n".indexOf(separator) >= 0) {
      throw new SettingException(
          "A quote or a line break cannot be the " + Setting.SEPARATOR + ".");
    }
    return separator;
  }
}
