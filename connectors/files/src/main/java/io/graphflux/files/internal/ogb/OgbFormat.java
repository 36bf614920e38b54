package io.graphflux.files.internal.ogb;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;

/** A folder with {@code raw/*.csv.gz} and {@code split/}. */
public final class OgbFormat implements Format {
  @Override
  public String name() {
    return "an OGB dataset";
  }

  @Override
  public boolean recognises(Path source) {
    return Folders.has(
            source.resolve("raw"),
            file -> Folders.nameOf(file).matches("num-node-(list|dict)\\.csv(\\.gz)?"))
        || isBinary(source);
  }

  private static boolean isBinary(Path source) {
    return Folders.has(
        source.resolve("raw"),
        file -> Folders.nameOf(file).matches("(data|edge_index_dict)\\.npz"));
  }

  @Override
  public void read(Path source, ImportJob job) {
    if (isBinary(source)) {
      throw new GraphFluxException(
          source
              + " is in OGB's binary layout, which is not read. Save its arrays as .npy files, and"
              + " import their folder.");
    }
    if (job.options().undirected == null) {
      boolean reverse =
          OgbNames.addsReverseEdges(source)
              .orElseThrow(
                  () ->
                      new GraphFluxException(
                          source
                              + ": OGB's files do not say whether reverse edges must be added, and "
                              + Messages.quote(Folders.nameOf(source))
                              + " is not the name of one of its datasets. Pass "
                              + Setting.UNDIRECTED
                              + " or "
                              + Setting.DIRECTED
                              + "."));
      job.notice(
          source
              + ": by OGB's rule for this dataset, "
              + (reverse ? "reverse edges are added." : "edges stay as listed."));
      job.undirectedByDefault(relation -> reverse);
    }
    new OgbReader(new OgbFiles(source), job).read();
  }
}
