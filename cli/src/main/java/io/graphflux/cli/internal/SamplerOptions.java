package io.graphflux.cli.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose the sampler. */
final class SamplerOptions {
  @Option(
      names = "--sampler",
      paramLabel = "NAME",
      description =
          "neighbor, saint, shadow, hgt, parts, walk, or one of --sampler-jars (neighbor).")
  @Nullable String name;

  @Option(
      names = "--sampler-option",
      paramLabel = "KEY=VALUE",
      description = "An option of the sampler. Repeat it for more.")
  Map<String, String> options = new LinkedHashMap<>();

  void amend(PlanDraft draft) {
    draft.change(plan -> name == null ? plan : plan.sampler(name));
    options.forEach((key, value) -> draft.change(plan -> plan.samplerOption(key, value)));
  }
}
