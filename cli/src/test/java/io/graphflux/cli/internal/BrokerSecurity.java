package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;

/** A broker's certificate and users, and an OAuth provider on loopback whose tokens it takes. */
final class BrokerSecurity implements AutoCloseable {
  private static final String SECURITY = "org.apache.kafka.common.security.";
  private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
  private static final String ISSUER = "tests";

  private final Path keyStore;
  private final Path keys;
  private final HttpServer provider;

  BrokerSecurity(Path folder) throws Exception {
    keyStore = folder.resolve("broker.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder certificate =
        new ProcessBuilder(
            "-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -storepass password"
                .concat(" -keystore broker.p12")
                .split(" "));
    certificate.command().add(0, keytool);
    assertThat(Call.run(certificate.directory(folder.toFile())).status()).isZero();

    RsaJsonWebKey key = RsaJwkGenerator.generateJwk(2048);
    key.setKeyId("only");
    keys = Files.writeString(folder.resolve("keys.json"), new JsonWebKeySet(key).toJson());
    System.setProperty(ALLOWED_URLS, keys.toUri().toString());
    byte[] answer = ("{\"access_token\":\"" + token(key) + "\"}").getBytes(UTF_8);
    provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    provider.createContext("/token", exchange -> send(exchange, answer));
    provider.start();
  }

  private static String token(RsaJsonWebKey key) throws Exception {
    JwtClaims claims = new JwtClaims();
    claims.setSubject("feeder");
    claims.setIssuer(ISSUER);
    claims.setAudience("kafka");
    claims.setIssuedAtToNow();
    claims.setExpirationTimeMinutesInTheFuture(60);
    JsonWebSignature signed = new JsonWebSignature();
    signed.setPayload(claims.toJson());
    signed.setKey(key.getPrivateKey());
    signed.setKeyIdHeaderValue(key.getKeyId());
    signed.setAlgorithmHeaderValue("RS256");
    return signed.getCompactSerialization();
  }

  private static void send(HttpExchange exchange, byte[] answer) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, answer.length);
      exchange.getResponseBody().write(answer);
    }
  }

  Map<String, String> brokerSettings() {
    String oauth = "listener.name.sasl_ssl.oauthbearer.";
    return Map.of(
        "ssl.keystore.location",
        keyStore.toString(),
        "ssl.keystore.password",
        "password",
        "sasl.enabled.mechanisms",
        "PLAIN,OAUTHBEARER",
        "sasl.oauthbearer.jwks.endpoint.url",
        keys.toUri().toString(),
        "sasl.oauthbearer.expected.issuer",
        ISSUER,
        "sasl.oauthbearer.expected.audience",
        "kafka",
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        SECURITY + "plain.PlainLoginModule required user_ann=\"right\";",
        oauth + "sasl.jaas.config",
        SECURITY + "oauthbearer.OAuthBearerLoginModule required;",
        oauth + "sasl.server.callback.handler.class",
        SECURITY + "oauthbearer.OAuthBearerValidatorCallbackHandler");
  }

  /** These give lines of a client's properties. */
  String trust(String password) {
    return "ssl.truststore.location=%s\nssl.truststore.password=%s\n".formatted(keyStore, password);
  }

  String password(String password) {
    return """
    security.protocol=SASL_SSL
    sasl.mechanism=PLAIN
    sasl.jaas.config=%splain.PlainLoginModule required username="ann" password="%s";
    """
        .formatted(SECURITY, password);
  }

  String oauth() {
    return """
    security.protocol=SASL_SSL
    sasl.mechanism=OAUTHBEARER
    sasl.jaas.config=%soauthbearer.OAuthBearerLoginModule required;
    sasl.login.callback.handler.class=%soauthbearer.OAuthBearerLoginCallbackHandler
    sasl.oauthbearer.client.credentials.client.id=feeder
    sasl.oauthbearer.client.credentials.client.secret=secret
    sasl.oauthbearer.token.endpoint.url=http://127.0.0.1:%s/token
    """
        .formatted(SECURITY, SECURITY, provider.getAddress().getPort());
  }

  @Override
  public void close() {
    provider.stop(0);
    System.clearProperty(ALLOWED_URLS);
  }
}
