package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.GraphFluxException;
import io.graphflux.cli.internal.DamageSubjects.Subject;
import io.graphflux.internal.Mix;
import io.graphflux.internal.Threads;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Flips, zeroes or cuts a random place of a random file. {@code -Dgraphflux.damages} is the number
 * of cases, and {@code -Dgraphflux.seed} picks other ones.
 */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class SeededDamageTest {
  private static final int CASES = Integer.getInteger("graphflux.damages", 200);
  private static final long SEED = Long.getLong("graphflux.seed", 0);

  /** How a log of the first format starts. */
  private static final byte[] FIRST_LOG = "GFLUXLOG\1\0\0\0".getBytes(UTF_8);

  /** Each thread needs subjects of its own, which only a long run repays. */
  private static final int THREADS = CASES > 2000 ? 2 : 1;

  @TempDir Path folder;
  private final Map<String, Integer> outcomes = new ConcurrentSkipListMap<>();

  /** A subject, with its files and what a run reads while they are whole. */
  private record Whole(Subject subject, Map<Path, byte[]> files, List<String> right) {
    static Whole of(Subject subject) throws IOException {
      List<String> right = subject.run().read(() -> {});
      Map<Path, byte[]> files = new TreeMap<>();
      for (Path file : filesOf(subject.place())) {
        files.put(file, Files.readAllBytes(file));
      }
      return new Whole(subject, files, right);
    }

    /** A run that writes may have changed further files, or added some. */
    void restore(Path damaged) {
      overwrite(damaged, files.get(damaged));
      if (subject.writes()) {
        try {
          for (Path file : filesOf(subject.place())) {
            if (!files.containsKey(file)) {
              Files.delete(file);
            } else if (!Arrays.equals(Files.readAllBytes(file), files.get(file))) {
              overwrite(file, files.get(file));
            }
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  private record Damage(Path file, String what, byte[] bytes) {
    /** Half of the cases go to manifests and logs, which are few and have the most to go wrong. */
    static Damage of(Map<Path, byte[]> files, Random random) {
      List<Path> all = files.keySet().stream().filter(file -> files.get(file).length > 0).toList();
      List<Path> few = all.stream().filter(file -> !file.toString().endsWith(".arrow")).toList();
      List<Path> among = random.nextBoolean() ? few : all;
      Path file = among.get(random.nextInt(among.size()));
      byte[] bytes = files.get(file).clone();
      int at = random.nextInt(bytes.length);
      // Such a log does not record what was acknowledged, so a cut cannot be told from a crash.
      boolean isFirstLog = Arrays.mismatch(bytes, FIRST_LOG) == FIRST_LOG.length;
      switch (random.nextInt(isFirstLog ? 1 : 0, 4)) {
        case 0 -> {
          return new Damage(file, "cut at " + at, Arrays.copyOf(bytes, at));
        }
        case 1 -> {
          int end = Math.min(bytes.length, at + (1 << random.nextInt(13)));
          Arrays.fill(bytes, at, end, (byte) 0);
          return new Damage(file, "zeroed from " + at + " up to " + end, bytes);
        }
        default -> {
          int bit = random.nextInt(Byte.SIZE);
          bytes[at] ^= (byte) (1 << bit);
          return new Damage(file, "bit " + bit + " of byte " + at + " flipped", bytes);
        }
      }
    }
  }

  @Test
  void damageGivesTheRightBatchesOrAClearRefusalAndDeletesNoFile() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      List<Future<?>> shares = new ArrayList<>();
      for (int thread = 0; thread < THREADS; thread++) {
        int first = thread;
        List<Whole> lots = lotsIn(folder.resolve("thread" + thread));
        shares.add(threads.submit(() -> runCases(lots, first)));
      }
      for (Future<?> share : shares) {
        share.get();
      }
    } finally {
      Threads.shutDown(threads, Duration.ofHours(1));
    }
    System.out.println(CASES + " cases of damage: " + outcomes);
  }

  /** Each subject, as often as its weight says. */
  private static List<Whole> lotsIn(Path place) throws IOException {
    List<Whole> lots = new ArrayList<>();
    for (Subject subject : DamageSubjects.writeTo(Files.createDirectory(place))) {
      lots.addAll(Collections.nCopies(subject.weight(), Whole.of(subject)));
    }
    return lots;
  }

  private void runCases(List<Whole> lots, int first) {
    for (int number = first; number < CASES; number += THREADS) {
      Random random = new Random(Mix.at(SEED, number));
      Whole whole = lots.get(random.nextInt(lots.size()));
      Damage damage = Damage.of(whole.files, random);
      String label =
          String.format(
              "seed %d, case %d: %s, %s %s",
              SEED, number, whole.subject.name(), folder.relativize(damage.file), damage.what);
      boolean refused = isRefused(whole, damage, label);
      assertThat(whole.files.keySet()).as(label).allMatch(file -> file.toFile().exists());
      whole.restore(damage.file);
      outcomes.merge(whole.subject.name() + (refused ? ", refused" : ", right"), 1, Integer::sum);
    }
    for (Whole whole : lots.stream().distinct().toList()) {
      assertThat(whole.subject.run().read(() -> {}))
          .as("the restored %s", whole.subject.name())
          .isEqualTo(whole.right);
    }
  }

  private static boolean isRefused(Whole whole, Damage damage, String label) {
    List<String> read;
    try {
      read = whole.subject.run().read(() -> overwrite(damage.file, damage.bytes));
    } catch (GraphFluxException | IllegalArgumentException e) {
      assertThat(e.getMessage())
          .as(label)
          .hasLineCount(1)
          .endsWith(".")
          .doesNotContain("Exception");
      return true;
    } catch (RuntimeException | Error e) {
      throw new AssertionError(label, e);
    }
    assertThat(read).as(label).isEqualTo(whole.right);
    return false;
  }

  private static List<Path> filesOf(Path place) throws IOException {
    try (Stream<Path> all = Files.walk(place)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  /** In place, so that a graph which has the file open sees it. */
  private static void overwrite(Path file, byte[] bytes) {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(bytes);
      out.setLength(bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
