package io.graphflux.memory.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockPoolTest {
  private static final int BUDGET = 1 << 20;

  private final AtomicInteger returns = new AtomicInteger();
  private final BlockPool pool = new BlockPool(BUDGET, returns::incrementAndGet);

  @AfterEach
  void everythingIsFreedAtTheEnd() {
    pool.close();
    assertThat(pool.held()).isZero();
  }

  @Test
  void aReturnedBlockServesASlightlyLargerRequest() {
    Block first = pool.tryReserve(100_000);
    first.close();
    first.close();
    try (Block second = pool.tryReserve(101_000)) {
      assertThat(second.region().address).isEqualTo(first.region().address);
      assertThat(second.region().size()).isEqualTo(101_000);
      assertThat(first.lifetime().isOpen()).isFalse();
      assertThat(returns).hasValue(1);
    }
  }

  @Test
  void idleBlocksMakeRoomAndThoseInUseDoNot() {
    List<Block> small = Stream.generate(() -> pool.tryReserve(BUDGET / 5)).limit(3).toList();
    assertThat(pool.tryReserve(BUDGET / 2)).isNull();
    small.forEach(Block::close);
    try (Block whole = pool.tryReserve(BUDGET)) {
      assertThat(whole.region().size()).isEqualTo(BUDGET);
      assertThat(pool.peak()).isEqualTo(BUDGET);
    }
  }

  @Test
  void aBlockThatCouldNeverFitIsAnError() {
    assertThatThrownBy(() -> pool.tryReserve(BUDGET + 1))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining("budget is 1.0 MiB");
  }

  @Test
  void aPinnedBlockReturnsOnlyWhenItIsUnpinned() {
    Block block = pool.tryReserve(10);
    block.lifetime().pin();
    block.close();
    assertThat(block.lifetime().tryPin()).isFalse();
    assertThat(pool.blocksInUse()).isEqualTo(1);
    block.lifetime().unpin();
    assertThat(pool.blocksInUse()).isZero();
  }

  @Test
  void aBlockOutlivesItsPool() {
    try (Block block = pool.tryReserve(8)) {
      block.region().putLong(0, 42);
      pool.close();
      assertThat(pool.tryReserve(8)).isNull();
      assertThat(block.region().getLong(0)).isEqualTo(42);
    }
  }

  @Test
  void randomTrafficKeepsTheBudgetAndEachBlocksContents() {
    Random random = new Random(0);
    List<Block> open = new ArrayList<>();
    for (int step = 0; step < 5000; step++) {
      int size = 8 + random.nextInt(BUDGET >> (1 + random.nextInt(10)));
      boolean fits = size <= pool.available();
      Block block = pool.tryReserve(size);
      assertThat(block != null).isEqualTo(fits);
      if (block != null) {
        block.region().putInt(0, size);
        block.region().putInt(size - 4, size);
        open.add(block);
      }
      while (!open.isEmpty() && random.nextBoolean()) {
        try (Block done = open.remove(random.nextInt(open.size()))) {
          Region region = done.region();
          assertThat(new long[] {region.getInt(0), region.getInt(region.size() - 4)})
              .containsOnly(region.size());
        }
      }
    }
    assertThat(pool.peak()).isBetween(BUDGET / 2L, (long) BUDGET);
    assertThat(pool.blocksInUse()).isEqualTo(open.size());
    open.forEach(Block::close);
  }
}
