package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.internal.Torch;
import io.graphflux.draw.internal.Part;
import io.graphflux.frame.Column;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.PlanKey;
import io.graphflux.stream.Loader;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A saved reference model's answers for the seeds of a plan, in their order. */
public final class Prediction {
  private final Feeding feeding;
  private final ModelFile file;
  private final Plan plan;

  /** Hears of a run, on the calling thread. */
  public interface Listener {
    /** Before the first batch. */
    void started(Loader loader);

    /**
     * A row for each of the batch's seeds. The batch has its nodes' keys, where the graph has any.
     */
    void predicted(Batch batch, Column rows);
  }

  /** For a plan that started from {@link ModelFile#plan}. */
  public Prediction(Feeding feeding, ModelFile file, Plan plan) {
    this.feeding = feeding;
    this.file = file;
    ModelSpec spec = file.spec();
    GraphInfo graph = feeding.source().info();
    for (PlanKey<?> key : List.of(PlanKey.GRAPHS, PlanKey.NODE_TYPE, PlanKey.DIRECTION)) {
      if (!plan.spec().find(key).equals(spec.plan().spec().find(key))
          || Task.of(plan) != spec.task()) {
        throw new IllegalArgumentException(
            "The model learnt from the plan "
                + spec.plan()
                + ", and --links, --node-type and --direction cannot change its kind.");
      }
    }
    Map<String, ModelSpec.Input> inputs = ModelSpec.inputsOf(graph, spec.task());
    if (!inputs.equals(spec.inputs())) {
      throw new IllegalArgumentException(
          "The model takes "
              + describe(spec.inputs())
              + ", but this graph has "
              + describe(inputs)
              + ". Train on this graph.");
    }
    Stream<Part> parts =
        Stream.concat(
            Part.all(graph).stream(),
            Stream.of(new Part.Graphs()).filter(part -> spec.task() == Task.GRAPH));
    boolean hasKeys = parts.anyMatch(part -> part.info(graph).columns().containsKey(Names.KEY));
    this.plan =
        feeding
            .withColumns(
                TrainingPlans.withoutNegatives(plan),
                inputs,
                hasKeys ? List.of(Names.KEY) : List.of())
            .noShuffle()
            .dropLast(false);
  }

  private static String describe(Map<String, ModelSpec.Input> inputs) {
    return Messages.list(
        inputs.entrySet().stream()
            .map(
                type ->
                    type.getKey()
                        + (type.getValue().embedded() > 0
                            ? " (" + type.getValue().embedded() + " nodes, no x)"
                            : " (x of " + type.getValue().features() + ")"))
            .toList());
  }

  /** Gives each seed's probabilities, of each class or of being a link; or else its embedding. */
  public void run(boolean embeddings, Listener listener) {
    ModelSpec spec = file.spec();
    try (NDManager manager = Devices.newManager(feeding.device());
        Loader loader = Loader.of(feeding.source(), plan, feeding.flow())) {
      List<Relation> relations = ModelSpec.relationsOf(loader.schema());
      if (!relations.equals(spec.relations())) {
        throw new IllegalArgumentException(
            "The model has layers for "
                + Messages.list(spec.relations())
                + ", but the batches have "
                + Messages.list(relations)
                + ". Train on this graph.");
      }
      ReferenceModel model = file.load(manager);
      listener.started(loader);
      DeviceLoader.of(loader, manager, feeding.transforms(spec.inputs(), manager))
          .forEach(
              0,
              batch ->
                  listener.predicted(
                      batch.batch(),
                      rows(embeddings ? model.embed(batch) : probabilities(model, batch), batch)));
    }
  }

  private static NDArray probabilities(ReferenceModel model, DeviceBatch batch) {
    NDArray logits = model.logits(batch, false);
    return model.spec().task() == Task.LINK ? Activation.sigmoid(logits) : logits.softmax(1);
  }

  /** A table's own negatives come after its links, and are left out. */
  private static Column rows(NDArray values, DeviceBatch batch) {
    float[] all = Torch.head(values, values, batch.batch().seeds().length()).toFloatArray();
    return values.getShape().dimension() == 1
        ? Column.of(all)
        : Column.of(all, (int) values.size(1));
  }
}
