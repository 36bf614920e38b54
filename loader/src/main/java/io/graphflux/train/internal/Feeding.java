package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.Transform;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.SampleSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Where a reference model's batches come from, and the device that they go to.
 *
 * @param device as {@link Devices#newManager} takes it
 * @param featuresOnDevice whether {@code x} is read once and gathered on the device, so that
 *     batches hold only ids
 */
public record Feeding(SampleSource source, Flow flow, String device, boolean featuresOnDevice) {
  /**
   * The plan with the columns that the model reads of it, and others; or with its own, if they have
   * those.
   */
  Plan withColumns(Plan plan, Map<String, ModelSpec.Input> inputs, List<String> others) {
    List<String> needed = new ArrayList<>(others);
    if (!featuresOnDevice && inputs.values().stream().anyMatch(input -> input.features() > 0)) {
      needed.add(0, Names.FEATURES);
    }
    List<String> columns = plan.spec().find(PlanKey.COLUMNS).orElse(needed);
    if (!columns.containsAll(needed)) {
      throw new IllegalArgumentException(
          "The model needs the columns "
              + String.join(" and ", needed)
              + ". Add them to --columns, or leave it out.");
    }
    return plan.columns(
        columns.stream()
            .filter(name -> !featuresOnDevice || !name.equals(Names.FEATURES))
            .toArray(String[]::new));
  }

  /** For a loader that reads all of a column on the host. */
  Flow onHost() {
    return flow.whole().sampleOn(SampleOn.CPU);
  }

  /** What puts {@code x} in a batch that lacks it. */
  Transform[] transforms(Map<String, ModelSpec.Input> inputs, NDManager manager) {
    return inputs.keySet().stream()
        .filter(type -> featuresOnDevice && requireNonNull(inputs.get(type)).features() > 0)
        .map(
            type ->
                Transform.gather(
                    type,
                    Names.FEATURES,
                    DeviceLoader.fetch(source, type, Names.FEATURES, manager)))
        .toArray(Transform[]::new);
  }
}
