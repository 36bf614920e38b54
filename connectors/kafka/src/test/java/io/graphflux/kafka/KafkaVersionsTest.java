package io.graphflux.kafka;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaVersionsTest {
  @ParameterizedTest
  @ValueSource(strings = {"4.0.0", "4.3.2", "8.0.0-ccs"})
  void aClientOfVersionFourIsAccepted(String version) {
    assertThatNoException().isThrownBy(() -> KafkaVersions.checkClient(version));
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.9.1", "5.0.0", "7.9.0-ccs"})
  void anotherClientIsRefusedWithBothVersions(String version) {
    assertThatThrownBy(() -> KafkaVersions.checkClient(version))
        .hasMessageContainingAll("kafka-clients " + version, "supports 4.x");
  }

  @Test
  void aBrokerWithoutTopicIdsIsRefused() {
    assertThatThrownBy(() -> KafkaVersions.checkBroker("payments", Uuid.ZERO_UUID))
        .hasMessageContainingAll("\"payments\"", "older than 2.8");
  }
}
