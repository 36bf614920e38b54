package io.graphflux.cli.internal;

import picocli.CommandLine.Option;

/** The flag that turns a command's result into JSON. */
final class JsonOption {
  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;
}
