package io.graphflux.spark.internal;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkVersionTest {
  @ParameterizedTest
  @ValueSource(strings = {"4.1.0", "4.2.1", "4.1.1-vendor-0", "4.10.0"})
  void laterReleasesOfVersionFourAreAccepted(String version) {
    assertThatNoException().isThrownBy(() -> SparkVersion.check(version));
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.5.7", "4.0.1", "5.1.0"})
  void othersAreRefusedWithBothVersions(String version) {
    assertThatThrownBy(() -> SparkVersion.check(version))
        .hasMessageContainingAll("This is Spark " + version, "4.1 and later 4.x");
  }
}
