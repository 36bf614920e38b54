package io.graphflux.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * SHA-256 over a sequence of values. Text is prefixed with its length, so that different sequences
 * never give the same bytes.
 */
public final class Sha256 {
  private static final int KEPT_BYTES = 16;

  private final MessageDigest digest;

  public Sha256() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }

  public Sha256 add(long number) {
    return add(ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, number));
  }

  public Sha256 add(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return add(bytes.length).add(ByteBuffer.wrap(bytes));
  }

  public Sha256 add(ByteBuffer bytes) {
    digest.update(bytes);
    return this;
  }

  /** The first 128 bits, in hexadecimal. */
  public String finish() {
    return HexFormat.of().formatHex(digest.digest(), 0, KEPT_BYTES);
  }
}
