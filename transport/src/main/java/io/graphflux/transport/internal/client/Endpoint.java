package io.graphflux.transport.internal.client;

import io.graphflux.transport.internal.wire.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One worker's socket, and what to call it. Two are equal if their sockets are. */
public final class Endpoint {
  private static final Duration RESOLVE_EVERY = Duration.ofSeconds(5);

  private final String label;
  private final InetSocketAddress socket;

  private Endpoint(String label, InetSocketAddress socket) {
    this.label = label;
    this.socket = socket;
  }

  /** The workers behind each list of addresses, again whenever a name comes to mean others. */
  public static Flux<List<Endpoint>> behind(Flux<List<Address>> lists) {
    return lists
        .switchMap(
            addresses -> {
              Map<Address, List<Endpoint>> known = new ConcurrentHashMap<>();
              return Mono.fromCallable(
                      () ->
                          addresses.stream()
                              .flatMap(each -> known.compute(each, Endpoint::resolve).stream())
                              .distinct()
                              .toList())
                  .subscribeOn(Schedulers.boundedElastic())
                  .repeatWhen(rounds -> rounds.delayElements(RESOLVE_EVERY));
            })
        .distinctUntilChanged();
  }

  /**
   * A host with both kinds of IP address would count twice, so only the first kind does. A failed
   * look-up changes nothing.
   */
  private static List<Endpoint> resolve(Address address, @Nullable List<Endpoint> before) {
    try {
      InetAddress[] all = InetAddress.getAllByName(address.host());
      List<InetAddress> hosts =
          Arrays.stream(all)
              .filter(host -> host.getAddress().length == all[0].getAddress().length)
              .distinct()
              .toList();
      return hosts.stream()
          .map(
              host ->
                  new Endpoint(
                      address + (hosts.size() > 1 ? " (" + host.getHostAddress() + ")" : ""),
                      new InetSocketAddress(host, address.port())))
          .toList();
    } catch (UnknownHostException e) {
      return before != null
          ? before
          : List.of(
              new Endpoint(
                  address.toString(),
                  InetSocketAddress.createUnresolved(address.host(), address.port())));
    }
  }

  InetSocketAddress socket() {
    return socket;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Endpoint that && socket.equals(that.socket);
  }

  @Override
  public int hashCode() {
    return socket.hashCode();
  }

  @Override
  public String toString() {
    return label;
  }
}
