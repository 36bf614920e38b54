package io.graphflux.nn;

import ai.djl.MalformedModelException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.AbstractBlock;
import ai.djl.nn.Parameter;
import ai.djl.training.ParameterStore;
import ai.djl.util.PairList;
import java.io.DataInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A DJL block whose weights are made with it, in float32 on a manager's device, so that it needs no
 * initialising. It can be called directly, or by DJL's {@code Trainer}. Only GraphFlux extends it.
 * The weights belong to that manager, so close it after the last call.
 */
public abstract class WeightedBlock extends AbstractBlock {
  /**
   * Where a call gets each parameter's tensor. DJL's trainer updates only those that were asked of
   * its store.
   */
  interface Weights {
    Weights OWN = Parameter::getArray;

    NDArray of(Parameter parameter);
  }

  WeightedBlock() {
    inputShapes = new Shape[0];
  }

  abstract NDList compute(Weights weights, NDList inputs, boolean training);

  Parameter parameter(String name, NDArray array) {
    array.setRequiresGradient(true);
    return addParameter(
        Parameter.builder().setName(name).setType(Parameter.Type.OTHER).optArray(array).build());
  }

  static int checkWidth(int width) {
    if (width < 1) {
      throw new IllegalArgumentException("A layer's width is at least 1, not " + width + ".");
    }
    return width;
  }

  @Override
  protected NDList forwardInternal(
      ParameterStore store,
      NDList inputs,
      boolean training,
      @Nullable PairList<String, Object> params) {
    return compute(
        parameter -> store.getValue(parameter, inputs.head().getDevice(), training),
        inputs,
        training);
  }

  /** DJL loads new tensors, which ask for no gradients. */
  @Override
  public void loadParameters(NDManager manager, DataInputStream input)
      throws IOException, MalformedModelException {
    super.loadParameters(manager, input);
    parameters
        .values()
        .forEach(
            parameter -> parameter.getArray().setRequiresGradient(parameter.requiresGradient()));
  }

  /** Its children have their weights already. */
  @Override
  protected void initializeChildBlocks(NDManager manager, DataType dataType, Shape... shapes) {}
}
