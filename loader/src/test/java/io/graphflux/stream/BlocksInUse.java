package io.graphflux.stream;

/** Lets the tests of other packages see whether a loader's batches were all closed. */
public final class BlocksInUse {
  private BlocksInUse() {}

  public static long of(Loader loader) {
    return loader.blocksInUse();
  }
}
