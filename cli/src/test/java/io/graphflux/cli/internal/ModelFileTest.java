package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.train.internal.ModelFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The models under {@code models/v1} are of that format version, and are never written again. */
class ModelFileTest {
  private static final Path KEPT = Call.CHECKOUT.resolve("cli/src/test/resources/models/v1");

  @TempDir static Path folder;
  private static Path store;

  @BeforeAll
  static void importGraph() {
    store = folder.resolve("store");
    Call.output("import", KEPT, store);
  }

  private static Call predict(Path model) {
    return Call.of("predict", store, "--model", model, "--out", folder.resolve("out.csv"));
  }

  /** A model with one entry changed, in a zip file that is whole. */
  private static Path changed(String name, UnaryOperator<byte[]> change) throws IOException {
    Path file = folder.resolve("changed.model");
    try (ZipFile from = new ZipFile(KEPT.resolve("sage.model").toFile());
        ZipOutputStream to = new ZipOutputStream(Files.newOutputStream(file))) {
      for (ZipEntry entry : Collections.list(from.entries())) {
        byte[] bytes = from.getInputStream(entry).readAllBytes();
        to.putNextEntry(new ZipEntry(entry.getName()));
        to.write(entry.getName().equals(name) ? change.apply(bytes) : bytes);
      }
    }
    return file;
  }

  private static void assertRefused(Path model, String cause) {
    Call call = predict(model);
    assertThat(call.err()).hasLineCount(1).contains(model.toString(), cause);
    assertThat(call.status()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sage", "gcn", "gin"})
  void aModelOfVersionOneKeepsItsScores(String name) throws IOException {
    predict(KEPT.resolve(name + ".model")).out();
    List<NamedCsvRecord> expected = ServedGraphs.rows(KEPT.resolve(name + ".csv"));
    List<NamedCsvRecord> found = ServedGraphs.rows(folder.resolve("out.csv"));
    assertThat(found).hasSameSizeAs(expected).isNotEmpty();
    for (int row = 0; row < found.size(); row++) {
      assertThat(found.get(row).getFields())
          .hasSize(3)
          .startsWith(expected.get(row).getField(0), expected.get(row).getField(1));
      assertThat(ServedGraphs.vector(found.get(row).getField(2)))
          .containsExactly(ServedGraphs.vector(expected.get(row).getField(2)), within(1e-5));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          version       | 3                  | has version 3, and this release reads 2. Upgrade
          version       | 2                  | it is damaged
          version       | 0                  | its version is below 1
          format        | "graphflux-store"  | another format
          conv          | "pna"              | There are: gat, gcn, gin, sage
          hidden        | 16384              | too few weights
          hidden        | 16385              | between 0 and 16384
          layers        | 0                  | fit no model
          class_names   | ["a"]              | one name for each class
          plan          | {}                 | none of its node types
          relations     | ["a:b:c"]          | lacks an input
          inputs        | null               | "inputs" must be an object
          """)
  void aDescriptionThatFitsNoModelIsRefused(String key, String value, String cause)
      throws IOException {
    JsonNode wrong = new ObjectMapper().readTree(value);
    ObjectNode json;
    try (ZipFile zip = new ZipFile(KEPT.resolve("sage.model").toFile())) {
      json =
          (ObjectNode) new ObjectMapper().readTree(zip.getInputStream(zip.getEntry("model.json")));
    }
    assertRefused(
        changed("model.json", old -> json.set(key, wrong).toString().getBytes(UTF_8)), cause);
  }

  @Test
  void weightsOfAnotherNumberAndFilesOfAnotherKindAreRefused() throws IOException {
    assertRefused(
        changed("weights.f32", old -> Arrays.copyOf(old, old.length - 4)), "too few weights");
    assertRefused(
        changed("weights.f32", old -> Arrays.copyOf(old, old.length + 4)), "too many weights");
    assertRefused(changed("model.json", old -> new byte[17 << 20]), "larger than 16.0 MiB");
    assertRefused(KEPT.resolve("sage.csv"), "not a whole GraphFlux model");
    assertRefused(folder.resolve("absent"), "no such file");
    assertRefused(store, "Cannot read");
    Path other = folder.resolve("other.pt");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(other))) {
      zip.putNextEntry(new ZipEntry("data.pkl"));
    }
    assertRefused(other, "has no model.json");
  }

  @Test
  void aCheckpointOfVersionOneGoesOnAsAnUnbrokenRunUnlessItsEvaluationDiffers() throws IOException {
    Path run = Files.copy(KEPT.resolve("sage.run"), folder.resolve("old.run"));
    Path store = folder.resolve("split");
    Call.output("import", KEPT, store);
    Call.output("split", store, "--node-type user --train 0.5 --val 0.25");
    String flags = "--node-type user --hidden 4 --epochs 5 --json --model";
    assertThat(
            Call.of(
                    "train",
                    store,
                    flags,
                    folder.resolve("a.model"),
                    "--eval-fanout 1,1 --checkpoint",
                    run)
                .err())
        .contains("another --eval-fanout");

    Call resumed = Call.of("train", store, flags, folder.resolve("a.model"), "--checkpoint", run);
    Json unbroken = Call.json("train", store, flags, folder.resolve("b.model"));

    assertThat(resumed.err()).contains("Resuming from batch 2:0");
    for (String key : List.of("test_accuracy", "val_accuracy", "best_epoch", "last_val_accuracy")) {
      assertThat(Json.parse(resumed.bytes()).get(key).node()).isEqualTo(unbroken.get(key).node());
    }
  }

  @Test
  void everyByteOfANewModelIsUnderAChecksum() throws IOException {
    Path file = folder.resolve("new.model");
    Call.output("train", store, "--node-type user --hidden 2 --epochs 1 --model", file);
    byte[] whole = Files.readAllBytes(file);
    for (int at = 0; at < whole.length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << (at % 8));
      Files.write(file, flipped);
      assertThatThrownBy(() -> ModelFile.open(file), "byte %d", at)
          .isInstanceOf(GraphFluxException.class);
    }
  }

  @Test
  void aCutOrAFlippedBitIsRefusedOrChangesNothing() throws IOException {
    byte[] whole = Files.readAllBytes(KEPT.resolve("sage.model"));
    predict(KEPT.resolve("sage.model")).out();
    String expected = Files.readString(folder.resolve("out.csv"));
    Path file = folder.resolve("damaged.model");
    for (int at = 0; at < whole.length; at += 13) {
      assertRefused(Files.write(file, Arrays.copyOf(whole, at)), "not a whole GraphFlux model");
      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << (at % 8));
      Call call = predict(Files.write(file, flipped));
      assertThat(call.err())
          .hasLineCount(1)
          .contains(call.status() == 0 ? "Wrote" : "not a whole GraphFlux model");
      assertThat(folder.resolve("out.csv")).hasContent(expected);
    }
  }
}
