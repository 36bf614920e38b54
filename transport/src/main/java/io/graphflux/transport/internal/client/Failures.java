package io.graphflux.transport.internal.client;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.transport.internal.wire.ChecksumReader;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.timeout.TimeoutException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import javax.net.ssl.SSLException;
import reactor.netty.http.client.PrematureCloseException;

/** Turns a failed request's exception into a message that gives the cause and what to do. */
public final class Failures {
  private Failures() {}

  static String describe(Throwable failure, Duration timeout) {
    if (failure instanceof Refusal || failure instanceof ChecksumReader.Damaged) {
      return Messages.marked(failure);
    }
    if (failure instanceof TimeoutException || failure instanceof ConnectTimeoutException) {
      return "it was silent for "
          + timeout.toMillis() / 1000.0
          + " s. Check that it runs, or raise "
          + Setting.TIMEOUT
          + ".";
    }
    if (failure instanceof java.util.concurrent.TimeoutException) {
      return "its answer took far too long. Check the network, or raise " + Setting.TIMEOUT + ".";
    }
    if (isOfTls(failure)) {
      boolean isPlain =
          failure instanceof NotSslRecordException
              || failure.getCause() instanceof NotSslRecordException;
      return isPlain
          ? "it does not speak TLS. Leave out "
              + Setting.TLS
              + " and "
              + Setting.TLS_CA
              + ", or serve with --tls-cert."
          : "TLS failed: "
              + Messages.printable(
                  Messages.clause(
                      failure instanceof SSLException
                          ? failure
                          : requireNonNull(failure.getCause())))
              + ". Check its certificate, its name and "
              + Setting.TLS_CA
              + ".";
    }
    if (failure instanceof UnresolvedAddressException) {
      return "the host is unknown. Check the address.";
    }
    if (failure instanceof ConnectException) {
      return "it cannot be reached. Check the address, and that graphflux serve runs there.";
    }
    if (failure instanceof PrematureCloseException || failure instanceof IOException) {
      return "the connection was lost. Check that it still runs, and whether it needs "
          + Setting.TLS
          + ".";
    }
    return "its answer is not valid: "
        + Messages.printable(Messages.clause(failure))
        + ". Check the address.";
  }

  public static boolean isOfTls(Throwable failure) {
    return failure instanceof SSLException || failure.getCause() instanceof SSLException;
  }
}
