package io.graphflux.cli.internal;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static io.graphflux.cli.internal.PublicSurface.CLASSES;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.Region;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** A package may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          "internal",
          "memory",
          "frame",
          "index",
          "graph",
          "feature",
          "draw",
          "store",
          "split",
          "live",
          "shard",
          "backup",
          "sample",
          "batch",
          "offline",
          "stream",
          "feed",
          "gpu",
          "device",
          "nn",
          "train",
          "tune",
          "transport",
          "files",
          "kafka",
          "experiments",
          "cli");

  private static String[] packages(List<String> layers) {
    return layers.stream().map(layer -> "io.graphflux." + layer + "..").toArray(String[]::new);
  }

  private static void onlyIn(List<String> layers, String... libraries) {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages(layers))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(libraries)
        .check(CLASSES);
  }

  @Test
  void aPackageUsesOnlyThoseBeforeIt() {
    // The first is open to all, since GraphFluxException, which lies above it, spells its settings.
    for (int i = 1; i < ORDER.size(); i++) {
      onlyIn(ORDER.subList(i, ORDER.size()), packages(List.of(ORDER.get(i))));
    }
    noClasses()
        .that()
        .resideOutsideOfPackage("io.graphflux")
        .should()
        .resideOutsideOfPackages(packages(ORDER))
        .check(CLASSES);
  }

  @Test
  void noInternalPackagesFormACycle() {
    slices()
        .matching("io.graphflux.(**)")
        .should()
        .beFreeOfCycles()
        .check(CLASSES.that(resideInAPackage("..internal..")));
  }

  @Test
  void aWorkerAndItsClientsShareOnlyTheWire() {
    slices()
        .matching("io.graphflux.transport.internal.(*)")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(
            alwaysTrue(), resideOutsideOfPackages("..client", "..server", "..replica"))
        .ignoreDependency(resideInAPackage("..replica"), resideInAPackage("..client"))
        .check(CLASSES.that(resideInAPackage("io.graphflux.transport.internal..")));
  }

  @Test
  void eachLibraryStaysInItsLayers() {
    onlyIn(
        ORDER.subList(ORDER.indexOf("stream"), ORDER.size()), "reactor..", "org.reactivestreams..");
    onlyIn(List.of("device", "nn", "train"), "ai.djl..");
    onlyIn(List.of("device.internal"), "ai.djl.pytorch..");
    onlyIn(List.of("transport"), "io.netty..", "reactor.netty..");
    onlyIn(List.of("kafka"), "org.apache.kafka..");
    onlyIn(List.of("cli"), "picocli..");
  }

  @Test
  void onlyMemoryAndTheGpuSeeRawAddresses() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.graphflux.memory..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(MemoryUtil|Unsafe|Pointer)")
        .check(CLASSES);
    noClasses()
        .that()
        .resideOutsideOfPackages(packages(List.of("memory", "gpu")))
        .should()
        .callMethod(Region.class, "address")
        .check(CLASSES);
  }

  @Test
  void aPublicMemberThatShowsAHiddenTypeIsMarkedInternal() {
    assertThat(PublicSurface.members())
        .isNotEmpty()
        .filteredOn(member -> showsHidden(member.getAllInvolvedRawTypes().stream()))
        .isEmpty();
  }

  @Test
  void aPublicTypeHasNoHiddenSupertype() {
    assertThat(PublicSurface.types())
        .isNotEmpty()
        .filteredOn(
            type ->
                showsHidden(
                    Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
                        .flatMap(parent -> parent.getAllInvolvedRawTypes().stream())))
        .isEmpty();
  }

  private static boolean showsHidden(Stream<JavaClass> types) {
    return types
        .map(JavaClass::getBaseComponentType)
        .filter(type -> type.getName().startsWith("io.graphflux."))
        .anyMatch(type -> !PublicSurface.isPublic(type));
  }

  @Test
  void theBuiltInSamplersUseOnlyWhatAUsersSamplerCan() {
    List<JavaClass> samplers =
        CLASSES.stream()
            .filter(type -> type.getPackageName().endsWith("sample.internal.samplers"))
            .toList();
    assertThat(samplers).extracting(JavaClass::getSimpleName).contains("NeighborSampler");
    for (JavaClass sampler : samplers) {
      assertThat(
              showsHidden(
                  sampler.getDirectDependenciesFromSelf().stream()
                      .map(Dependency::getTargetClass)
                      .filter(type -> !samplers.contains(type.getBaseComponentType()))))
          .as(sampler.getName())
          .isFalse();
      assertThat(sampler.getCodeUnitAccessesFromSelf())
          .noneMatch(access -> access.getTarget().isAnnotatedWith(Internal.class));
    }
  }
}
