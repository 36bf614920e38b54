package io.graphflux.internal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes as users write them. */
public final class Sizes {
  private static final Pattern FORM =
      Pattern.compile("([0-9]{1,18}(?:\\.[0-9]{1,9})?) ?(?:B?|([KMGT])(I?B|I)?)");

  private Sizes() {}

  /** Bytes, or a number and a unit: KB to TB count by 1,000, and KiB to TiB or K to T by 1,024. */
  public static long parse(String text) {
    Matcher size = FORM.matcher(text.toUpperCase(Locale.ROOT));
    if (!size.matches()) {
      throw new IllegalArgumentException(
          Messages.quote(text) + " is not a size such as 512MiB or 2GiB");
    }
    int power = size.group(2) == null ? 0 : "KMGT".indexOf(size.group(2)) + 1;
    return (long)
        (Double.parseDouble(size.group(1))
            * Math.pow("B".equals(size.group(3)) ? 1000 : 1024, power));
  }
}
