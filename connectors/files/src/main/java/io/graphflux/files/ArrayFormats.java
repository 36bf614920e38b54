package io.graphflux.files;

import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.dgl.DglFile;
import io.graphflux.files.internal.graphbolt.GraphBoltDataset;
import io.graphflux.files.internal.npy.NpyFolder;
import io.graphflux.files.internal.npy.NpzFile;
import java.util.List;

/** The formats that are made of binary arrays. */
final class ArrayFormats {
  static final List<Format> ALL =
      List.of(new DglFile(), new GraphBoltDataset(), new NpyFolder(), new NpzFile());

  private ArrayFormats() {}
}
