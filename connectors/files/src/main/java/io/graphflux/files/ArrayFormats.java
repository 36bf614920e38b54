package io.graphflux.files;

import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.npy.NpyFolder;
import java.util.List;

/** The formats that are made of binary arrays. */
final class ArrayFormats {
  static final List<Format> ALL = List.of(new NpyFolder());

  private ArrayFormats() {}
}
