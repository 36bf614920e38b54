package io.graphflux.transport.internal.client;

import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.Block;
import io.graphflux.stream.internal.source.Requester;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.MonoSink;

/**
 * The state of one request across its retries and hedged attempts. All attempts share the
 * requester's one block, so only one at a time receives into it. Only {@link #claim} is called
 * outside the pool's thread.
 */
final class Fetch<T> {
  final WorkerRequest<T> request;
  final Requester requester;
  final MonoSink<T> sink;
  final List<Attempt> attempts = new ArrayList<>();

  /** The workers that failed on this batch, and those that said they cannot make it. */
  final Set<WorkerConnection> failedOn = new HashSet<>();

  final Map<WorkerConnection, RuntimeException> refusedBy = new HashMap<>();

  /** Since when it has been without a worker that serves it. */
  OptionalLong stuckSince = OptionalLong.empty();

  long lastAsked;

  private @Nullable Attempt receiving;

  /** One request to one worker. */
  static final class Attempt {
    final WorkerConnection member;
    final long start;
    final int load;
    final Disposable.Swap request = Disposables.swap();
    private @Nullable SampleReceiver receiver;
    private boolean ended;

    Attempt(WorkerConnection member, long start) {
      this.member = member;
      this.start = start;
      load = member.asked(start);
    }
  }

  Fetch(WorkerRequest<T> request, Requester requester, MonoSink<T> sink) {
    this.request = request;
    this.requester = requester;
    this.sink = sink;
  }

  /**
   * Gives the block to an attempt whose answer has begun, unless the one that has it will be done
   * sooner.
   */
  synchronized SampleReceiver claim(Attempt attempt, Supplier<@Nullable Block> reserve) {
    Attempt other = receiving;
    if (attempt.ended
        || (other != null
            && !requireNonNull(other.receiver).giveWay(System.nanoTime() - attempt.start))) {
      throw new SampleReceiver.NoBlock(true);
    }
    Block block = reserve.get();
    if (block == null) {
      throw new SampleReceiver.NoBlock(false);
    }
    attempt.receiver = new SampleReceiver(block);
    receiving = attempt;
    return attempt.receiver;
  }

  /** Ends an attempt, which from then on writes nothing. Gives whether it was still under way. */
  boolean end(Attempt attempt) {
    if (!attempts.remove(attempt)) {
      return false;
    }
    attempt.member.ended();
    synchronized (this) {
      attempt.ended = true;
      if (attempt.receiver != null) {
        attempt.receiver.stop();
      }
    }
    attempt.request.dispose();
    return true;
  }

  /** Ends all attempts at once, so that none of them can take the block from another meanwhile. */
  void endAll() {
    synchronized (this) {
      attempts.forEach(attempt -> attempt.ended = true);
    }
    List.copyOf(attempts).forEach(this::end);
  }

  boolean fits(WorkerConnection member) {
    return request.fits().test(member.client);
  }

  /** Whether a worker may yet give it. */
  boolean mayAsk(WorkerConnection member) {
    return fits(member) && !refusedBy.containsKey(member);
  }

  boolean isAskedOf(WorkerConnection member) {
    return attempts.stream().anyMatch(attempt -> attempt.member.equals(member));
  }
}
