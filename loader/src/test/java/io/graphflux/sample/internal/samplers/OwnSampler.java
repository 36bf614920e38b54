package io.graphflux.sample.internal.samplers;

import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import java.util.Set;
import java.util.function.Function;

/** A user's sampler that a test writes as a function. */
record OwnSampler(int version, Function<SamplerSetup, Prepared> make) implements Sampler {
  @Override
  public String name() {
    return "own";
  }

  @Override
  public Set<Support> supports() {
    return Set.of(Support.DISJOINT, Support.LINKS, Support.WEIGHTS);
  }

  @Override
  public Prepared prepare(SamplerSetup setup) {
    return make.apply(setup);
  }
}
