package io.graphflux.sample.internal.program;

import io.graphflux.sample.internal.block.SampleField;
import java.util.List;

/**
 * The kernel launches by which a GPU samples a plan's batches. Java and Python both run it, and
 * know nothing of its kernels.
 *
 * @param graph equal for two programs only if they have the same pieces
 */
public record Program(
    String graph,
    long graphBytes,
    List<Piece> pieces,
    long scratchBytes,
    long cellsAt,
    int cellCount,
    List<Launch> launches,
    List<Output> outputs,
    List<HopCounts> hopCounts) {

  /** A stretch of the graph's allocation. */
  public record Piece(long at, int bytes) {}

  /** A number, or an address in one of three memories. */
  public record Argument(int base, long plus) {
    static final Argument OUTPUT = new Argument(3, 0);

    static Argument number(long value) {
      return new Argument(0, value);
    }

    static Argument inGraph(long offset) {
      return new Argument(1, offset);
    }

    static Argument inScratch(long offset) {
      return new Argument(2, offset);
    }
  }

  /** {@code threads} is the most that it could use. */
  public record Launch(String kernel, long threads, List<Argument> arguments) {
    /** Its arguments, given the addresses of the three memories. */
    public long[] values(long graph, long scratch, long output) {
      long[] bases = {0, graph, scratch, output};
      return arguments.stream().mapToLong(each -> bases[each.base] + each.plus).toArray();
    }
  }

  /**
   * A field of the sample, which has {@code bytesForEach} times the count in one cell. That is at
   * most {@code most}.
   */
  public record Output(
      String scope,
      String owner,
      String name,
      int cell,
      long most,
      int bytesForEach,
      Launch launch) {
    public boolean isOf(SampleField field) {
      return Program.isOf(field, scope, owner, name);
    }
  }

  /**
   * A field of the sample whose rows are the differences between some cells, each from the one
   * before.
   */
  public record HopCounts(String scope, String owner, String name, List<Integer> cells) {
    public boolean isOf(SampleField field) {
      return Program.isOf(field, scope, owner, name);
    }
  }

  private static boolean isOf(SampleField field, String scope, String owner, String name) {
    return field.name().equals(name)
        && field.owner().equals(owner)
        && field.scope().toString().equals(scope);
  }

  /**
   * The widest word of 16, 4, 2 or 1 bytes that divides all the numbers which were joined by or.
   */
  public static long word(long sizesAndAddresses) {
    long widest = Long.lowestOneBit(sizesAndAddresses | 16);
    return widest == 8 ? 4 : widest;
  }

  /** The first place from this one on where an array of any words may start. */
  public static long aligned(long offset) {
    return (offset + 255) & -256;
  }
}
