package io.graphflux.frame.internal;

import io.graphflux.internal.Messages;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The names of the units of times, in flags and in JSON. */
public final class TimeUnits {
  private static final List<String> NAMES = List.of("s", "ms", "us", "ns");
  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);

  private TimeUnits() {}

  public static String name(TimeUnit unit) {
    return NAMES.get(UNITS.indexOf(unit));
  }

  public static TimeUnit parse(String name) {
    if (!NAMES.contains(name)) {
      throw new IllegalArgumentException(
          "A unit of time is s, ms, us or ns, not " + Messages.quote(name) + ".");
    }
    return UNITS.get(NAMES.indexOf(name));
  }
}
