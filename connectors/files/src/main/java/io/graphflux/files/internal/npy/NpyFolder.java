package io.graphflux.files.internal.npy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A folder of arrays, known by their names or described by its {@code meta.json}. */
public final class NpyFolder implements Format {
  static final String META = "meta.json";

  private static final int LARGEST_META = 64 << 20;

  @Override
  public String name() {
    return "a folder of .npy arrays";
  }

  @Override
  public boolean recognises(Path source) {
    try {
      return Files.isDirectory(source)
          && (files(source).stream().anyMatch(NpyFolder::isEdgeIndex)
              || meta(source).get(DescribedLayout.MARK).isPresent());
    } catch (GraphFluxException | IllegalArgumentException e) {
      return false;
    }
  }

  @Override
  public void read(Path source, ImportJob job) {
    NamedArrays arrays =
        new NamedArrays(
            source,
            files(source).stream(),
            file -> NpyArray.open(source.resolve(file), job.scratch()));
    NamedLayout.Hints hints;
    try {
      Json meta = meta(source);
      if (meta.get(DescribedLayout.MARK).isPresent()) {
        new DescribedLayout(arrays, job).read(meta);
        return;
      }
      hints = NamedLayout.Hints.read(meta, NamedLayout.isTyped(arrays));
    } catch (IllegalArgumentException e) {
      throw NpyArray.error(
          source.resolve(META).toString(), Messages.clause(e) + ". Fix it, or remove it");
    }
    try {
      new NamedLayout(arrays, hints, job).read();
    } catch (IllegalArgumentException e) {
      throw arrays.bad(Messages.reason(e));
    }
  }

  private static boolean isEdgeIndex(String file) {
    return file.endsWith(NamedArrays.SUFFIX)
        && NamedLayout.isEdgeIndex(file.substring(0, file.lastIndexOf('.')));
  }

  private static List<String> files(Path folder) {
    return Folders.list(folder).stream().map(Folders::nameOf).toList();
  }

  private static Json meta(Path folder) {
    Path file = folder.resolve(META);
    if (!Files.exists(file)) {
      return Json.of(Json.newObject());
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Json.parse(in.readNBytes(LARGEST_META));
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }
}
