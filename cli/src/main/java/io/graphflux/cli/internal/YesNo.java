package io.graphflux.cli.internal;

/** The value of a flag that is detected unless it is given. */
enum YesNo {
  YES,
  NO
}
