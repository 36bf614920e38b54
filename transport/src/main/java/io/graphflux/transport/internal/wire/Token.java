package io.graphflux.transport.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A bearer token. No message or log shows it. */
public final class Token {
  private static final Pattern FORM = Pattern.compile("[!-~]{16,1024}");
  private static final String SCHEME = "Bearer ";

  private final String secret;

  public Token(String secret) {
    if (!FORM.matcher(secret).matches()) {
      throw new IllegalArgumentException(
          "A token has 16 to 1,024 visible ASCII characters, and no space. Make one with: openssl"
              + " rand -hex 32");
    }
    this.secret = secret;
  }

  public String header() {
    return SCHEME + secret;
  }

  /** Takes the same time wherever a wrong token differs. */
  public boolean isIn(@Nullable String header) {
    return header != null
        && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        && MessageDigest.isEqual(
            header.substring(SCHEME.length()).getBytes(UTF_8), secret.getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "a token";
  }
}
