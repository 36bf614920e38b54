package io.graphflux.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.util.List;
import org.junit.jupiter.api.Test;

class SettingTest {
  @Test
  void aJavaCallerIsToldOfMethods() {
    assertThatThrownBy(() -> Flow.defaults().memory(0))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("The memory budget (Flow.memory) must be positive, not 0.");
    assertThat(
            new GraphFluxException(
                Setting.VISIBLE.to("all")
                    + ", "
                    + Setting.HEADER.to("yes or no")
                    + ", "
                    + Setting.MISSING_NODES.to("add or drop")))
        .hasMessage("visible(\"all\"), header(true or false), missingNodes(ADD or DROP)");
  }

  @Test
  void anErrorThatWrapsAnotherKeepsItsSettings() {
    Throwable failure = catchThrowable(() -> Plan.fromJson("{\"batch_size\": 0}"));

    assertThat(failure)
        .hasMessageStartingWith("The plan cannot be read: The batch size (batchSize)");
    assertThat(Setting.withFlags(Messages.marked(failure)))
        .startsWith("The plan cannot be read: The batch size (--batch-size)");
  }

  @Test
  void aNameThatLooksLikeASettingStaysAsItIs() {
    Throwable failure =
        catchThrowable(() -> Loader.of(Fixtures.ring(3), Plan.nodes().columns("--batch-size")));

    assertThat(failure).hasMessageStartingWith("columns: There is no column \"--batch-size\".");
    assertThat(Setting.parts(Messages.marked(failure)))
        .extracting(Setting.Part::setting)
        .containsExactly("columns", null);
  }

  @Test
  void aWorkersOwnSettingsReachItsClientAsFlags() {
    List<Setting.Part> parts =
        Setting.parts("Raise " + Setting.MEMORY + ", or pass " + Setting.VISIBLE.to("all"));

    assertThat(Setting.spell(Setting.join(parts, "")))
        .isEqualTo("Raise --memory, or pass visible(\"all\")");
  }

  @Test
  void aSettingOfALaterReleaseLeavesTheWorkersText() {
    assertThat(Setting.join(List.of(new Setting.Part(null, "new", null)), "Pass --new."))
        .isEqualTo("Pass --new.");
  }
}
