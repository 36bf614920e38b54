package io.graphflux.files;

import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.dglcsv.DglCsvFormat;
import io.graphflux.files.internal.mtx.MatrixMarketFormat;
import io.graphflux.files.internal.neo.Neo4jFormat;
import io.graphflux.files.internal.ogb.OgbFormat;
import io.graphflux.files.internal.tu.TuFormat;
import java.util.List;

/** The formats that are made of text files. */
final class TextFormats {
  static final List<Format> ALL =
      List.of(
          new TuFormat(),
          new OgbFormat(),
          new DglCsvFormat(),
          new Neo4jFormat(),
          new MatrixMarketFormat());

  private TextFormats() {}
}
