package io.graphflux.internal;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.GraphFluxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** The large libraries that the slim archive leaves out, and the error that says how to add one. */
public enum OptionalJars {
  PYTORCH(
      "Training and prediction need DJL's PyTorch engine",
      "ai/djl/pytorch/engine/PtEngine.class",
      "pytorch-",
      "ai.djl.pytorch:pytorch-engine, pytorch-jni and this platform's pytorch-native-cpu"),
  PARQUET(
      "Reading and writing Parquet need DuckDB",
      "org/duckdb/DuckDBDriver.class",
      "duckdb_jdbc",
      "org.duckdb:duckdb_jdbc");

  private final String need;
  private final String resource;
  private final String jarPrefix;
  private final String artifacts;

  OptionalJars(String need, String resource, String jarPrefix, String artifacts) {
    this.need = need;
    this.resource = resource;
    this.jarPrefix = jarPrefix;
    this.artifacts = artifacts;
  }

  /** Throws if the library is not on the class path. It loads none of the library's classes. */
  public void require() {
    if (OptionalJars.class.getResource("/" + resource) == null) {
      throw new GraphFluxException(howToAdd(System.getProperty("java.class.path", "")));
    }
  }

  /** The command's class path is one jar, whose manifest names the others by their files. */
  String howToAdd(String classPath) {
    List<Path> missing =
        jarsNamedBy(classPath)
            .filter(jar -> jar.getFileName().toString().startsWith(jarPrefix) && !Files.exists(jar))
            .toList();
    if (missing.isEmpty()) {
      return need + ". Add " + artifacts + " to the class path.";
    }
    return need
        + ", which this installation lacks. Copy "
        + Messages.list(missing.stream().map(Path::getFileName).toList())
        + " into "
        + missing.get(0).getParent()
        + ", from lib in the full archive or from Maven Central.";
  }

  private static Stream<Path> jarsNamedBy(String jar) {
    try (JarFile file = new JarFile(jar)) {
      Attributes main = requireNonNullElse(file.getManifest(), new Manifest()).getMainAttributes();
      return Optional.ofNullable(main.getValue(Attributes.Name.CLASS_PATH)).stream()
          .flatMap(names -> Stream.of(names.split(" +")))
          .map(Path.of(jar).toAbsolutePath()::resolveSibling);
    } catch (IOException e) {
      return Stream.empty();
    }
  }
}
