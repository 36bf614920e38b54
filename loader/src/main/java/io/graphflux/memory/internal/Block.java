package io.graphflux.memory.internal;

/** The memory of one sample. Its owner closes it, which gives it back to its pool. */
public record Block(Region region, Lifetime lifetime) implements AutoCloseable {
  /** A block outside any pool, whose memory the garbage collector frees. */
  public static Block collected(Region region) {
    return new Block(region, new Lifetime("batch", () -> {}));
  }

  @Override
  public void close() {
    lifetime.close();
  }
}
