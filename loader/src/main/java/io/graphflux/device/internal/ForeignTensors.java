package io.graphflux.device.internal;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.engine.PtNDManager;
import io.graphflux.GraphFluxException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Creates tensors that view device memory which GraphFlux allocated. DJL has no call for that, so
 * this uses PyTorch's stable C interface, whose tensor handles DJL accepts.
 */
final class ForeignTensors {
  private static final Map<String, Integer> CONSTANTS = new ConcurrentHashMap<>();

  private ForeignTensors() {}

  /** The memory stays the caller's, and must outlive the tensor. */
  static NDArray view(long address, Shape shape, DataType type, NDManager manager) {
    long[] sizes = shape.getShape();
    long[] strides = new long[sizes.length];
    long stride = 1;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= sizes[axis];
    }
    Device device = manager.getDevice();
    long[] handle = new long[1];
    Object[] arguments = {
      address,
      (long) sizes.length,
      sizes,
      strides,
      0L,
      constant(
          "aoti_torch_dtype_"
              + (type == DataType.BOOLEAN ? "bool" : type.name().toLowerCase(Locale.ROOT))),
      constant("aoti_torch_device_type_" + (device.isGpu() ? "cuda" : "cpu")),
      device.isGpu() ? device.getDeviceId() : -1,
      handle
    };
    if (Torch.libraryFunction("aoti_torch_create_tensor_from_blob").invokeInt(arguments) != 0) {
      throw new GraphFluxException(
          "PyTorch could not view a batch on "
              + device
              + ". Its own message, on standard error, says why.");
    }
    return new PtNDArray((PtNDManager) manager, handle[0]);
  }

  private static int constant(String function) {
    return CONSTANTS.computeIfAbsent(
        function, name -> Torch.libraryFunction(name).invokeInt(new Object[0]));
  }
}
