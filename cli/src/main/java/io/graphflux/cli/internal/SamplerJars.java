package io.graphflux.cli.internal;

import io.graphflux.internal.Messages;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.stream.Flow;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that names jars of further samplers. */
final class SamplerJars {
  @Option(
      names = "--sampler-jars",
      split = ",",
      paramLabel = "JAR",
      description = "Jars with your own samplers. Workers need them too.")
  List<Path> jars = new ArrayList<>();

  private @Nullable List<Sampler> samplers;

  Flow applyTo(Flow flow) {
    if (samplers == null) {
      samplers = load();
    }
    return flow.samplers(samplers);
  }

  /**
   * The jars share a class loader, so some may be the libraries of others. It lives as long as the
   * process.
   */
  private List<Sampler> load() {
    if (jars.isEmpty()) {
      return List.of();
    }
    ClassLoader classes =
        new URLClassLoader(
            jars.stream().map(SamplerJars::locate).toArray(URL[]::new),
            Sampler.class.getClassLoader());
    List<Sampler> found = Samplers.load(classes);
    if (found.stream().noneMatch(sampler -> classes.equals(sampler.getClass().getClassLoader()))) {
      throw new IllegalArgumentException(
          "--sampler-jars: None of "
              + Messages.list(jars)
              + " offers a sampler. Name its class in the jar's file META-INF/services/"
              + Sampler.class.getName()
              + ".");
    }
    for (Sampler sampler : found) {
      String own = sampler.getClass().getName();
      if (classes.resources(own.replace('.', '/') + ".class").map(URL::toString).distinct().count()
          > 1) {
        throw new IllegalArgumentException(
            "--sampler-jars: "
                + own
                + " is in more than one jar, and only the first would count. Leave one out.");
      }
    }
    return found;
  }

  /** A class loader passes over a jar that it cannot read, so each is opened first. */
  private static URL locate(Path jar) {
    try {
      new JarFile(jar.toFile()).close();
      return jar.toUri().toURL();
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "--sampler-jars: Cannot read " + jar + " as a jar: " + Messages.clause(e) + ".", e);
    }
  }
}
