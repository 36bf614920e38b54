package io.graphflux.files;

import io.graphflux.files.internal.Format;
import java.util.List;

/** The formats that are made of text files. */
final class TextFormats {
  static final List<Format> ALL = List.of();

  private TextFormats() {}
}
