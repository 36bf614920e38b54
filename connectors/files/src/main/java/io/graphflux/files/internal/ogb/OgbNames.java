package io.graphflux.files.internal.ogb;

import io.graphflux.files.internal.Folders;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** What OGB publishes about each dataset beside its files, by the name of its folder. */
final class OgbNames {
  private static final Pattern ONE_WAY =
      Pattern.compile(
          "(ogbn_)?(products|proteins)|(ogbl_)?(collab|ddi)|ogb[lg]_ppa|ppassoc|ogbg_ppi_medium|lipophilicity|ogbg_mollipo"
              + "|(ogbg_mol)?(bace|bbbp|chembl|clintox|esol|freesolv|hiv|muv|pcba|sider|tox21|toxcast)");
  private static final Pattern AS_LISTED =
      Pattern.compile(
          "(ogbn_)?(arxiv|mag)|(ogbl_)?(biokg|vessel|citation2?|wikikg2?)|(citation|wikikg)_v2|(ogbg_)?code2?");
  private static final Pattern TEXT_LABELS = Pattern.compile("(ogbg_)?code2?");

  private OgbNames() {}

  /** Whether OGB's own loader adds reverse edges. Empty for a dataset that is not OGB's. */
  static Optional<Boolean> addsReverseEdges(Path folder) {
    return is(folder, ONE_WAY)
        ? Optional.of(true)
        : is(folder, AS_LISTED) ? Optional.of(false) : Optional.empty();
  }

  static boolean hasTextLabels(Path folder) {
    return is(folder, TEXT_LABELS);
  }

  /** OGB's loaders for PyG and DGL may put their own name after the dataset's. */
  private static boolean is(Path folder, Pattern names) {
    return names
        .matcher(
            Folders.nameOf(folder)
                .toLowerCase(Locale.ROOT)
                .replace('-', '_')
                .replaceAll("_(pyg|dgl)$", ""))
        .matches();
  }
}
