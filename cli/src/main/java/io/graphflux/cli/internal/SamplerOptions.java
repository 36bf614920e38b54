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
          "The sampler: neighbor (the default), saint, shadow, hgt, parts, walk, or one "
              + "from --sampler-jars.")
  @Nullable String name;

  @Option(
      names = "--sampler-option",
      paramLabel = "KEY=VALUE",
      description = "Set an option of the sampler. Repeatable.")
  Map<String, String> options = new LinkedHashMap<>();

  void amend(PlanDraft draft) {
    draft.change(plan -> name == null ? plan : plan.sampler(name));
    options.forEach((key, value) -> draft.change(plan -> plan.samplerOption(key, value)));
  }
}
