package io.graphflux.memory.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeGatherTest {
  private static final byte UNTOUCHED = 0x55;

  @TempDir Path folder;

  @BeforeEach
  void needTheLibrary() throws InterruptedException {
    boolean hasCompiler;
    try {
      hasCompiler = new ProcessBuilder("cc", "--version").start().waitFor() == 0;
    } catch (IOException e) {
      hasCompiler = false;
    }
    assumeTrue(hasCompiler, "There is no C compiler");
    assertThat(NativeGather.BEST).as("the library is built and loads").isNotNegative();
  }

  @Test
  void everySetOfInstructionsCopiesEachRowAndNoByteMore() {
    Random random = new Random(1);
    for (int width : new int[] {9, 36, 63, 64, 65, 200, 400, 512, 4096, 4097}) {
      byte[] source = new byte[100 * width];
      random.nextBytes(source);
      Rows rows = Rows.allocate(Space.COLLECTED, 100, width);
      rows.chunk(0).put(0, source);
      // The largest is streamed, over several calls.
      for (int count : new int[] {1, 25, 300, (4 << 20) / width + 7}) {
        int[] ids = random.ints(count, 0, 100).toArray();
        int start = random.nextInt(128);
        byte[] expected = new byte[start + count * width + 128];
        Arrays.fill(expected, UNTOUCHED);
        Region block = Space.COLLECTED.allocate(expected.length);
        byte[] before = expected.clone();
        IntStream.range(0, count)
            .forEach(
                i -> System.arraycopy(source, ids[i] * width, expected, start + i * width, width));
        for (int instructions = 0; instructions <= NativeGather.BEST; instructions++) {
          for (boolean isOfFile : new boolean[] {false, true}) {
            block.put(0, before);
            NativeGather.gather(
                instructions,
                rows,
                new IntList(ids),
                block.slice(start, (long) count * width).ofFile(isOfFile));
            assertThat(Arrays.mismatch(block.toByteArray(), expected))
                .as("%d rows of %d by %d", count, width, instructions)
                .isEqualTo(-1);
          }
        }
      }
    }
  }

  @Test
  void stretchesOfAdjacentRowsAreCopiedInOrder() {
    Random random = new Random(3);
    byte[] source = new byte[1000 * 36];
    random.nextBytes(source);
    Rows rows = Rows.allocate(Space.COLLECTED, 1000, 36);
    rows.chunk(0).put(0, source);
    for (int stretches : new int[] {1, 5, 5000}) {
      int[] ids =
          random
              .ints(stretches, 0, 960)
              .flatMap(first -> IntStream.rangeClosed(first, first + first % 40))
              .toArray();
      byte[] expected = new byte[ids.length * 36 + 64];
      IntStream.range(0, ids.length)
          .forEach(i -> System.arraycopy(source, ids[i] * 36, expected, i * 36, 36));
      Region block = Space.COLLECTED.allocate(expected.length);

      assertThat(NativeGather.gatherStretches(rows, new IntList(ids), block)).isTrue();
      assertThat(Arrays.mismatch(block.toByteArray(), expected)).isEqualTo(-1);
    }
  }

  @Test
  void aJvmThatRefusesNativeCodeGathersInJava() throws Exception {
    assumeTrue(Runtime.version().feature() >= 24, "This JVM has no flag for that");
    Process refusing =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--illegal-native-access=deny",
                "-cp",
                System.getProperty("java.class.path"),
                Gathering.class.getName())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(refusing.getInputStream().readAllBytes(), UTF_8)).contains("by java.");
  }

  static final class Gathering {
    public static void main(String[] arguments) {
      Rows.allocate(Space.COLLECTED, 100, 400)
          .gather(new IntList(new int[1000]), List.of(Space.COLLECTED.allocate(400_000)));
      System.out.println("Gathered by " + NativeGather.describe() + ".");
    }
  }

  @Test
  void anIdOutOfRangeIsRefusedBeforeCSeesIt() {
    Rows rows = Rows.allocate(Space.COLLECTED, 100, 400);
    for (int wrong : new int[] {-1, 100}) {
      int[] ids = new int[1000];
      ids[999] = wrong;
      assertThatThrownBy(
              () -> rows.gather(new IntList(ids), List.of(Space.COLLECTED.allocate(400_000))))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void aMappedFileThatIsCutShortIsAnErrorAndTheJvmLives() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(folder.resolve("rows").toFile(), "rw");
        Arena arena = new Arena()) {
      file.setLength(400L * 10_000);
      Rows rows = arena.mapRows(file.getChannel(), 0, 10_000, 400);
      IntList ids = new IntList(new Random(2).ints(1000, 0, 10_000).toArray());
      file.setLength(4096);

      assertThatThrownBy(
              () -> {
                rows.gather(ids, List.of(Space.COLLECTED.allocate(400_000)));
                MappedReads.check();
              })
          .isInstanceOf(InternalError.class);
    }
  }
}
