package io.graphflux.files.internal.dgl;

import io.graphflux.frame.ElementType;
import io.graphflux.graph.AdjacencyFormat;

/**
 * The constants of DGL's file, version 2. Numbers are little-endian and not aligned; a list or a
 * text starts with its length, and every part but the file's own fields with its tag.
 *
 * <pre>
 * file        | tag | version | kind | graphs | padding to 4096 | first graph's offset | labels |
 *             | graph ... | index size | list of graphs' offsets | index size |
 * graph       | schema | relations | node counts | node columns | edge columns | type names | relation names |
 * schema      | a compressed matrix with an entry (source type, destination type) for each relation |
 * relation    | layouts present | layouts allowed | for each present: a schema, and pairs or compressed |
 * pairs       | columns | rows | row ids | column ids | edge ids or none | two hint bytes |
 * compressed  | columns | rows | offsets | column ids | edge ids or none | a hint byte |
 * array       | 0 | device | rank | kind, bits, lanes | shape | payload size | payload |
 * </pre>
 */
final class DglLayout {
  static final long FILE = 0xDD2E4FF046B4A13FL;
  static final long GRAPH = 0xDD589FBE35224ABFL;
  static final long SCHEMA = 0xDD3C5FFE20046ABFL;
  static final long RELATION = 0xDD2E60F0F6B4A127L;
  static final long PAIRS = 0xDD61FFD305DFF127L;
  static final long COMPRESSED = 0xDD6CD31205DFF127L;
  static final long ARRAY = 0xDD5E40F096B4A13FL;

  static final long VERSION = 2;
  static final long TYPED_KIND = 2;
  static final int HEADER_BYTES = 4096;
  static final int ALL_LAYOUTS = 7;

  static final String NODE_TYPE = "_N";
  static final String EDGE_TYPE = "_E";
  static final String MASK_SUFFIX = "_mask";

  private DglLayout() {}

  static int bit(AdjacencyFormat format) {
    return switch (format) {
      case COO -> 1;
      case CSR -> 2;
      case CSC -> 4;
    };
  }

  /** An element's kind, bits and one lane, as the four bytes of an array's header. */
  static int code(ElementType element) {
    int kind =
        switch (element) {
          case UINT8, BOOL -> 1;
          case FLOAT16, FLOAT32, FLOAT64 -> 2;
          case BFLOAT16 -> 4;
          default -> 0;
        };
    return kind | (element.bytes() * Byte.SIZE) << 8 | 1 << 16;
  }
}
