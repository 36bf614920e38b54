package io.graphflux.live;

import java.time.Duration;

/**
 * How long a live graph's versions stay open to sampling and replay. A version goes once either
 * limit has passed it. Immutable: each method gives a new one.
 */
public final class Retention {
  private static final Duration LONGEST = Duration.ofDays(365_000);
  private static final Retention DEFAULTS = new Retention(1_000_000, Duration.ofDays(7));

  private final long commits;
  private final Duration age;

  private Retention(long commits, Duration age) {
    this.commits = commits;
    this.age = age;
  }

  /** Seven days, and a million commits. */
  public static Retention defaults() {
    return DEFAULTS;
  }

  /** Keeps so many versions before the latest. A feeder's batch needs the one before its commit. */
  public Retention commits(long count) {
    if (count < 1) {
      throw new IllegalArgumentException("A graph retains at least 1 commit, not " + count + ".");
    }
    return new Retention(count, age);
  }

  /** Keeps the versions that were the latest up to so long before the last commit. */
  public Retention age(Duration time) {
    if (time.isNegative() || time.isZero()) {
      throw new IllegalArgumentException("A graph's retention must be positive, not " + time + ".");
    }
    return new Retention(commits, time.compareTo(LONGEST) > 0 ? LONGEST : time);
  }

  public long commits() {
    return commits;
  }

  public Duration age() {
    return age;
  }
}
