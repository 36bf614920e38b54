package io.graphflux.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.internal.Json;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.netty.DisposableServer;

class RegistryEndpointTest {
  @Test
  void onlyATaskWithTheKeyIsHeardAndAnswered() throws Exception {
    byte[] key = RegistryEndpoint.newKey();
    AtomicInteger heard = new AtomicInteger();
    JsonNode question = Json.newObject().put("revision", 7);
    DisposableServer server =
        RegistryEndpoint.serve(
            "127.0.0.1",
            0,
            key,
            message -> {
              heard.incrementAndGet();
              return message.node();
            });
    try {
      RegistryEndpoint ofAnotherJob =
          new RegistryEndpoint("127.0.0.1", server.port(), RegistryEndpoint.newKey());
      assertThatIOException()
          .isThrownBy(() -> ofAnotherJob.ask(question))
          .withMessageContaining("403");
      assertThat(heard).hasValue(0);
      Json answer = new RegistryEndpoint("127.0.0.1", server.port(), key).ask(question);
      assertThat(answer.get("revision").int64()).isEqualTo(7);
    } finally {
      server.disposeNow();
    }
  }
}
