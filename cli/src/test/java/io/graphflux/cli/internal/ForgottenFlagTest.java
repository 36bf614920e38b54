package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A flag that a newcomer leaves out gets a message that names it. */
class ForgottenFlagTest {
  @TempDir Path folder;

  @Test
  void addressesInPlaceOfAStoreAskForWorkers() {
    assertThat(Call.of("sample", "127.0.0.1:1,127.0.0.1:2").err())
        .contains("put --workers before it");
  }

  @Test
  void aFeedWithoutThePlanOfEarlierOnesSaysThatItRecordsNothing() throws IOException {
    Path store = folder.resolve("store");
    Path events = folder.resolve("events.csv");

    Call first = Call.of("feed", store, Files.writeString(events, "src,dst\na,b\n"));
    Call planned =
        Call.of("feed", store, Files.writeString(events, "src,dst\na,b\nb,c\n"), "--links edge");
    Call unplanned = Call.of("feed", store, Files.writeString(events, "src,dst\na,b\nb,c\nc,d\n"));

    assertThat(first.err() + planned.err()).doesNotContain("records none");
    assertThat(unplanned.err()).contains("records none");
  }

  @Test
  void trainingOnNodesThatNoEdgeLeadsToAsksForReverseEdges() throws IOException {
    Path nodes = Files.writeString(folder.resolve("users.csv"), "id,age,team\na,1,red\nb,2,blue\n");
    Path edges = Files.writeString(folder.resolve("buys.csv"), "src,dst\na,tea\nb,rum\n");
    String tables =
        "--nodes user="
            + nodes
            + " --edges user:buys:item="
            + edges
            + " --features age --label team";
    Call.output("import", tables, folder.resolve("directed"));
    Call.output("import", tables, "--undirected", folder.resolve("both"));
    String flags = "--node-type user --epochs 1";

    assertThat(Call.of("train", folder.resolve("directed"), flags).err())
        .contains("No edges lead to user", "--undirected");
    assertThat(Call.of("train", folder.resolve("both"), flags).err())
        .contains("epoch")
        .doesNotContain("No edges");
  }
}
