package io.graphflux.files.internal.npy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.graphflux.frame.ElementType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a {@code .npy} file says before its elements.
 *
 * <pre>
 * | 0x93 NUMPY | major, minor | header length: 2 bytes in version 1, else 4 | a Python dict | elements |
 * </pre>
 *
 * @param kind NumPy's letter: f, i, u, b, or U and S for text
 * @param size bytes for each element, but characters for U
 * @param length bytes up to the first element
 */
record NpyHeader(
    char kind, int size, boolean bigEndian, boolean fortranOrder, List<Long> shape, int length) {
  static final int LONGEST = 64 << 10;

  private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
  private static final int ALIGNMENT = 64;
  private static final Pattern DESCR =
      Pattern.compile("'descr':\\s*'([<>|=])(f[248]|[iu][1248]|b1|[US]\\d{1,8})'");
  private static final Pattern FORTRAN = Pattern.compile("'fortran_order':\\s*(True|False)");
  private static final Pattern SHAPE = Pattern.compile("'shape':\\s*\\(([0-9L, ]*)\\)");

  /** Parses a file's first bytes, or throws an {@link IllegalArgumentException}. */
  static NpyHeader parse(byte[] start) {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
      String dict = readDict(bytes);
      boolean fortranOrder = find(FORTRAN, dict).equals("True");
      List<Long> shape =
          Pattern.compile("[L, ]+")
              .splitAsStream(find(SHAPE, dict))
              .filter(size -> !size.isEmpty())
              .map(Long::parseLong)
              .toList();
      Matcher descr = DESCR.matcher(dict);
      if (!descr.find()) {
        throw new IllegalArgumentException(
            "it holds neither numbers, booleans nor text. Save it with a plain dtype");
      }
      String code = descr.group(2);
      return new NpyHeader(
          code.charAt(0),
          Integer.parseInt(code.substring(1)),
          descr.group(1).equals(">"),
          fortranOrder,
          shape,
          bytes.position());
    } catch (BufferUnderflowException | NumberFormatException e) {
      throw notNpy();
    }
  }

  /** The header of a little-endian array in C order, with a dtype such as {@code f4}. */
  static byte[] format(String code, List<Long> shape) {
    String dict =
        "{'descr': '<"
            + code
            + "', 'fortran_order': False, 'shape': ("
            + shape.stream().map(size -> size + ",").collect(joining(" "))
            + "), }";
    int prefix = MAGIC.length + 2 + Short.BYTES;
    byte[] padded =
        (dict + " ".repeat(Math.floorMod(-(prefix + dict.length() + 1), ALIGNMENT)) + "\n")
            .getBytes(US_ASCII);
    byte[] header = new byte[prefix + padded.length];
    ByteBuffer.wrap(header)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MAGIC)
        .put(new byte[] {1, 0})
        .putShort((short) padded.length)
        .put(padded);
    return header;
  }

  int elementBytes() {
    return kind == 'U' ? size * Integer.BYTES : size;
  }

  /** Unsigned types that have no counterpart are widened. */
  ElementType element() {
    return switch (kind == 'U' || kind == 'S' ? "text" : kind + Integer.toString(size)) {
      case "text" -> ElementType.TEXT;
      case "f2" -> ElementType.FLOAT16;
      case "f4" -> ElementType.FLOAT32;
      case "f8" -> ElementType.FLOAT64;
      case "i1" -> ElementType.INT8;
      case "i2" -> ElementType.INT16;
      case "i4", "u2" -> ElementType.INT32;
      case "u1" -> ElementType.UINT8;
      case "b1" -> ElementType.BOOL;
      default -> ElementType.INT64;
    };
  }

  private static String readDict(ByteBuffer start) {
    byte[] magic = new byte[MAGIC.length];
    start.get(magic);
    int major = start.get();
    start.get();
    int length = major == 1 ? Short.toUnsignedInt(start.getShort()) : start.getInt();
    if (!Arrays.equals(magic, MAGIC)
        || major < 1
        || major > 3
        || length < 0
        || length > start.remaining()) {
      throw notNpy();
    }
    byte[] dict = new byte[length];
    start.get(dict);
    return new String(dict, UTF_8);
  }

  private static String find(Pattern pattern, String dict) {
    Matcher match = pattern.matcher(dict);
    if (!match.find()) {
      throw notNpy();
    }
    return match.group(1);
  }

  private static IllegalArgumentException notNpy() {
    return new IllegalArgumentException(
        "it is not a .npy file, or its header is damaged. Write it with numpy.save");
  }
}
