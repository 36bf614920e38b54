package io.graphflux.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OptionalJarsTest {
  @Test
  void aProgramIsToldTheArtifact() {
    // This module's class path has no DuckDB.
    assertThatThrownBy(OptionalJars.PARQUET::require)
        .hasMessageEndingWith("Add org.duckdb:duckdb_jdbc to the class path.");
  }

  @Test
  void theCommandIsToldTheMissingFilesAndTheirFolder(@TempDir Path home) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(Attributes.Name.CLASS_PATH, "lib/other.jar lib/pytorch-a.jar lib/pytorch-b.jar");
    Path jar = home.resolve("graphflux.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    Files.createFile(Files.createDirectory(home.resolve("lib")).resolve("pytorch-a.jar"));

    assertThat(OptionalJars.PYTORCH.howToAdd(jar.toString()))
        .contains("Copy pytorch-b.jar into " + home.resolve("lib") + ",");
  }
}
