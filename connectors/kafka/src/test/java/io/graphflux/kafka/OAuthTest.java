package io.graphflux.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.graphflux.graph.Graph;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Here the class path is a user's. Beside a broker it has more libraries. */
class OAuthTest {
  private static final String CLASSES = "org.apache.kafka.common.security.oauthbearer.";

  @Test
  void theLoginHasItsClassesAndNamesTheProvidersRefusal(@TempDir Path folder) throws IOException {
    byte[] refusal = "{\"error\":\"invalid_client\"}".getBytes(UTF_8);
    HttpServer provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    provider.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(400, refusal.length);
            exchange.getResponseBody().write(refusal);
          }
        });
    provider.start();
    String address = "127.0.0.1:" + provider.getAddress().getPort();
    System.setProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls", "http://" + address);
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "bootstrap.servers",
            address,
            "security.protocol",
            "SASL_PLAINTEXT",
            "sasl.mechanism",
            "OAUTHBEARER",
            "sasl.jaas.config",
            CLASSES + "OAuthBearerLoginModule required;",
            "sasl.login.callback.handler.class",
            CLASSES + "OAuthBearerLoginCallbackHandler",
            "sasl.oauthbearer.client.credentials.client.id",
            "feeder",
            "sasl.oauthbearer.client.credentials.client.secret",
            "wrong",
            "sasl.oauthbearer.token.endpoint.url",
            "http://" + address));
    try (Graph plain = Graph.builder().edges(new int[] {0}, new int[] {1}).build()) {
      Store.save(plain, folder.resolve("store"));
    }
    try (LiveGraph graph = LiveGraph.open(folder.resolve("store"))) {
      assertThatThrownBy(() -> KafkaEvents.of("any", properties).events(graph).blockFirst())
          .hasMessageContainingAll("invalid_client", "credentials");
    } finally {
      provider.stop(0);
    }
  }
}
