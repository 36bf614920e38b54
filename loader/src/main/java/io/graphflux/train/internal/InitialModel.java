package io.graphflux.train.internal;

import ai.djl.ndarray.NDManager;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import java.util.List;
import java.util.function.Consumer;

/** Starts a run from a saved model's weights, with a new optimiser. */
final class InitialModel {
  private InitialModel() {}

  /**
   * @param wanted the model that the run would otherwise draw
   * @throws IllegalArgumentException if the saved one cannot stand for it
   */
  static Learner learner(
      ModelFile saved,
      ModelSpec wanted,
      Hyperparameters settings,
      Feeding feeding,
      NDManager manager,
      Consumer<String> notices) {
    try {
      check(saved, wanted, settings);
      GraphInfo graph = feeding.source().info();
      ModelFit fit = new ModelFit(saved.spec());
      fit.checkGraph(graph);
      fit.checkPlan(wanted.plan(), graph);
      fit.checkRelations(wanted.relations(), wanted.plan(), notices);
      fit.checkNodeIds(feeding, graph, notices);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--init " + saved.path() + ": " + e.getMessage(), e);
    }
    ReferenceModel model = saved.load(settings.dropout(), manager);
    model.learnAs(saved.spec().learning(wanted));
    return new Learner(model, settings);
  }

  private static void check(ModelFile saved, ModelSpec wanted, Hyperparameters settings) {
    ModelSpec spec = saved.spec();
    String shape = settings.shapedLike(saved).shape();
    if (!shape.equals(settings.shape())) {
      throw new IllegalArgumentException("The model has " + shape + ". Leave out those flags.");
    }
    if (spec.task() != wanted.task()) {
      throw new IllegalArgumentException(
          "The model learnt "
              + spec.describeTask()
              + ", and this run learns "
              + wanted.describeTask()
              + ". Give the run the model's kind of seeds, or leave out --init.");
    }
    List<String> names = spec.namesOrNumbers();
    boolean bothNamed = !spec.classNames().isEmpty() && !wanted.classNames().isEmpty();
    if (wanted.classes() > spec.classes()
        || (bothNamed && !names.subList(0, wanted.classes()).equals(wanted.classNames()))) {
      throw new IllegalArgumentException(
          "The model has the classes "
              + Messages.list(names)
              + ", and this run has "
              + Messages.list(wanted.namesOrNumbers())
              + ". Leave out --init.");
    }
    if (spec.edgeFeatures() > 0 && spec.edgeFeatures() != wanted.edgeFeatures()) {
      throw new ModelFit(spec).lacksEdgeFeatures();
    }
  }
}
