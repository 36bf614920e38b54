package io.graphflux.transport.internal.client;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.transport.internal.wire.Address;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.List;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;

/** One subscription to a user's lists of workers, which all loaders share. */
public final class AddressLists {
  private static final Cleaner CLEANER = Cleaner.create(Threads.named("lists"));

  private AddressLists() {}

  /**
   * Gives each subscriber the latest list and those that follow. The source may allow only one
   * subscription, so that outlasts its subscribers, until the result too is out of reach.
   */
  @SuppressWarnings("ReachabilityFenceUsage") // doFinally is the finally block.
  public static Flux<List<Address>> shared(Flux<List<Address>> lists) {
    Disposable.Swap subscription = Disposables.swap();
    // The result and its subscribers hold this, and the source does not.
    Object inUse = new Object();
    CLEANER.register(inUse, subscription::dispose);
    return lists
        .doOnError(AddressLists::warn)
        .onErrorComplete()
        .replay(1)
        .autoConnect(1, subscription::update)
        .doFinally(signal -> Reference.reachabilityFence(inUse));
  }

  private static void warn(Throwable failure) {
    LoggerFactory.getLogger(AddressLists.class)
        .warn("The list of workers failed, and stays as it was: {}", Messages.reason(failure));
  }
}
