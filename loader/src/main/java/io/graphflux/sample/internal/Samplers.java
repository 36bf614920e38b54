package io.graphflux.sample.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.samplers.HgtSampler;
import io.graphflux.sample.internal.samplers.NeighborSampler;
import io.graphflux.sample.internal.samplers.PartsSampler;
import io.graphflux.sample.internal.samplers.SaintSampler;
import io.graphflux.sample.internal.samplers.ShadowSampler;
import io.graphflux.sample.internal.samplers.WalkSampler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Finds the sampler that a plan names, and refuses what it cannot do. */
public final class Samplers {
  public static final Sampler NEIGHBOR = new NeighborSampler();

  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9._-]{0,63}");

  private Samplers() {}

  /** Among those that are built in, those on the class path, and these. */
  public static Sampler find(Plan plan, List<Sampler> further) {
    if (!plan.spec().has(PlanKey.SAMPLER)) {
      return NEIGHBOR;
    }
    String name = plan.spec().get(PlanKey.SAMPLER);
    Map<String, Sampler> known = byName(further);
    Sampler sampler = known.get(name);
    if (sampler == null) {
      throw new UnknownSamplerException(
          "There is no sampler "
              + Messages.quote(name)
              + " here. There are: "
              + Messages.list(known.keySet())
              + ". Give the sampler's jar to the process that samples, with "
              + Setting.SAMPLER_JARS
              + ".");
    }
    return sampler;
  }

  /**
   * All that there are.
   *
   * @throws IllegalArgumentException if one has a bad name, or that of another class
   */
  public static Map<String, Sampler> byName(List<Sampler> further) {
    List<Sampler> all =
        new ArrayList<>(
            List.of(
                NEIGHBOR,
                new SaintSampler(),
                new ShadowSampler(),
                new HgtSampler(),
                new PartsSampler(),
                new WalkSampler()));
    all.addAll(
        load(
            Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), Sampler.class.getClassLoader())));
    all.addAll(further);
    Map<String, Sampler> named = new TreeMap<>();
    for (Sampler sampler : all) {
      String own = sampler.getClass().getName();
      if (!NAME.matcher(sampler.name()).matches()) {
        throw new IllegalArgumentException(
            own
                + " is called "
                + Messages.quote(sampler.name())
                + ". A sampler's name has up to 64 lower-case letters, digits, dots, dashes and"
                + " underscores.");
      }
      Sampler other = named.put(sampler.name(), sampler);
      if (other != null
          && (!other.getClass().getName().equals(own) || other.version() != sampler.version())) {
        throw new IllegalArgumentException(
            "Two samplers are called "
                + sampler.name()
                + ": "
                + other.getClass().getName()
                + " in version "
                + other.version()
                + ", and "
                + own
                + " in version "
                + sampler.version()
                + ". Leave one out, or rename it.");
      }
    }
    return named;
  }

  /** Those that a class loader offers as services. */
  public static List<Sampler> load(ClassLoader classes) {
    try {
      return ServiceLoader.load(Sampler.class, classes).stream()
          .map(ServiceLoader.Provider::get)
          .toList();
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new IllegalArgumentException(
          "A sampler cannot be loaded: "
              + Messages.clause(e)
              + ". Build its jar for this release and this Java.",
          e);
    }
  }

  /** The plan with this sampler's version, unless it asks for another. */
  public static Plan withVersion(Plan plan, Sampler sampler) {
    int wanted = plan.spec().find(PlanKey.SAMPLER_VERSION).orElse(sampler.version());
    if (wanted != sampler.version()) {
      throw new UnknownSamplerException(
          "The plan needs version "
              + wanted
              + " of the sampler "
              + sampler.name()
              + ", and this process has version "
              + sampler.version()
              + ". Give the client and all workers the same jar.");
    }
    return plan.spec().has(PlanKey.SAMPLER)
        ? plan.with(PlanKey.SAMPLER_VERSION, wanted)
        : plan.without(List.of(PlanKey.SAMPLER_VERSION));
  }

  /**
   * For workers: the plan with the version of its sampler that this process has, if it names none.
   */
  public static Plan withKnownVersion(Plan plan, List<Sampler> further) {
    Sampler own =
        plan.spec().has(PlanKey.SAMPLER) && !plan.spec().has(PlanKey.SAMPLER_VERSION)
            ? byName(further).get(plan.spec().get(PlanKey.SAMPLER))
            : null;
    return own == null ? plan : withVersion(plan, own);
  }

  /** The plan as the sampler will have it. */
  static Plan fit(Plan plan, Sampler sampler, boolean isOneBatch) {
    Set<Sampler.Support> supports = sampler.supports();
    BiConsumer<PlanKey<?>, Sampler.Support> need =
        (key, support) -> {
          if (plan.spec().has(key) && !supports.contains(support)) {
            throw key.refuse(
                "The sampler "
                    + sampler.name()
                    + " does not take it. Leave it out"
                    + (key.equals(PlanKey.TIME)
                        ? ", and give all seeds one time with " + PlanKey.AS_OF + "."
                        : ", or take another sampler."));
          }
        };
    need.accept(PlanKey.LINKS, Sampler.Support.LINKS);
    need.accept(PlanKey.TIME, Sampler.Support.DISJOINT);
    need.accept(PlanKey.DISJOINT, Sampler.Support.DISJOINT);
    need.accept(PlanKey.WEIGHT, Sampler.Support.WEIGHTS);
    if (isOneBatch && !supports.contains(Sampler.Support.QUERIES)) {
      throw PlanKey.SAMPLER.refuse(
          "The sampler " + sampler.name() + " takes no seeds on demand. Take another.");
    }
    return sampler.amend(withVersion(plan, sampler));
  }
}
