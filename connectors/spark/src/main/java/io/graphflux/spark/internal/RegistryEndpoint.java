package io.graphflux.spark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.function.Function;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Where tasks reach the {@link WorkerRegistry} on the driver, and the key that they need for that.
 * Spark has no public way for a running task to ask its driver, so this is a port of its own.
 *
 * <p>A question is the path of an HTTP GET. It and its answer are JSON, encrypted with AES-GCM
 * under a random key that travels only inside the tasks.
 */
record RegistryEndpoint(String host, int port, byte[] key) implements Serializable {
  private static final int KEY_BYTES = 32;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final int CONNECT_MILLIS = 20_000;

  /** As long as Spark itself waits by default, since a driver may pause to collect garbage. */
  private static final int READ_MILLIS = 120_000;

  private static final SecureRandom RANDOM = new SecureRandom();

  static byte[] newKey() {
    return random(KEY_BYTES);
  }

  /** Listens on the driver. A request that was not made with the key gets status 403. */
  static DisposableServer serve(
      String bindAddress, int port, byte[] key, Function<Json, JsonNode> answers) {
    return HttpServer.create()
        .host(bindAddress)
        .port(port)
        .handle(
            (request, response) -> {
              String question = request.uri().substring(1);
              return Mono.fromCallable(
                      () -> encrypt(key, answers.apply(decrypt(key, question, "")), question))
                  .subscribeOn(Schedulers.boundedElastic())
                  .doOnError(refused -> response.status(403))
                  .onErrorReturn("")
                  .flatMap(answer -> response.sendString(Mono.just(answer)).then());
            })
        .bindNow();
  }

  Json ask(JsonNode message) throws IOException, GeneralSecurityException {
    String question = encrypt(key, message, "");
    URLConnection connection =
        new URL("http", host, port, "/" + question).openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout(CONNECT_MILLIS);
    connection.setReadTimeout(READ_MILLIS);
    try (InputStream in = connection.getInputStream()) {
      return decrypt(key, new String(in.readAllBytes(), UTF_8), question);
    }
  }

  /** An answer is bound to its question, so that an earlier one cannot take its place. */
  private static String encrypt(byte[] key, JsonNode message, String inReplyTo)
      throws GeneralSecurityException {
    byte[] nonce = random(NONCE_BYTES);
    byte[] secret =
        cipher(Cipher.ENCRYPT_MODE, key, nonce, inReplyTo)
            .doFinal(message.toString().getBytes(UTF_8));
    return Base64.getUrlEncoder()
        .encodeToString(
            ByteBuffer.allocate(nonce.length + secret.length).put(nonce).put(secret).array());
  }

  private static Json decrypt(byte[] key, String text, String inReplyTo)
      throws GeneralSecurityException {
    byte[] bytes = Base64.getUrlDecoder().decode(text);
    return Json.parse(
        cipher(Cipher.DECRYPT_MODE, key, bytes, inReplyTo)
            .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES));
  }

  private static Cipher cipher(int mode, byte[] key, byte[] startsWithNonce, String inReplyTo)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(key, "AES"),
        new GCMParameterSpec(TAG_BITS, startsWithNonce, 0, NONCE_BYTES));
    cipher.updateAAD(inReplyTo.getBytes(UTF_8));
    return cipher;
  }

  private static byte[] random(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
