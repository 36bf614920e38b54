package io.graphflux.transport.internal.wire;

import io.graphflux.internal.Messages;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a worker listens. */
public record Address(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):([0-9]{1,5})");
  private static final int LARGEST_PORT = 65_535;

  public static Address parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
    if (port < 1 || port > LARGEST_PORT) {
      throw new IllegalArgumentException(
          "A worker's address is HOST:PORT, with a port from 1 to "
              + LARGEST_PORT
              + ", unlike "
              + Messages.quote(text)
              + ".");
    }
    return new Address(parts.group(1) == null ? parts.group(2) : parts.group(1), port);
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
