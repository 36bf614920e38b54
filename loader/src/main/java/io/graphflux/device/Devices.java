package io.graphflux.device;

import ai.djl.Device;
import ai.djl.engine.EngineException;
import ai.djl.engine.StandardCapabilities;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import io.graphflux.GraphFluxException;
import io.graphflux.device.internal.DeviceName;
import io.graphflux.device.internal.LibtorchLoader;
import io.graphflux.device.internal.Torch;
import io.graphflux.gpu.internal.Cuda;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Startup;
import java.nio.file.Path;

/** Creates a DJL manager for a device name, such as {@code auto} or {@code gpu:0}. */
public final class Devices {
  static {
    Startup.turnOffUsageReport();
  }

  private Devices() {}

  /**
   * Names the libtorch that DJL will load, on Linux. Without this call, a GPU takes the one of
   * {@code PYTORCH_LIBRARY_PATH}, or else that of the active Python environment.
   *
   * @param folder a libtorch folder, its {@code lib}, the folder of Python's {@code torch} package,
   *     or a Python environment
   * @throws GraphFluxException if the folder has no libtorch that DJL's binding fits, or if DJL has
   *     already loaded another
   */
  public static void useLibtorch(Path folder) {
    LibtorchLoader.use(folder);
  }

  /**
   * A manager of DJL's PyTorch engine, which the caller closes.
   *
   * @param name {@code cpu}, {@code gpu:N}, or {@code auto} for the first GPU if there is one. If
   *     that GPU cannot be used, {@code auto} logs why and takes the CPU.
   * @throws GraphFluxException if {@code gpu:N} is not there, or cannot be used
   */
  public static NDManager newManager(String name) {
    int number = DeviceName.gpuNumber(name);
    if (number < 0) {
      return cpuManager();
    }
    if (Cuda.find().orElseThrow().isStandIn()) {
      // The stand-in's device memory is the host's, so its tensors are the CPU's.
      NDManager manager = cpuManager();
      manager.setName("gpu:" + number);
      return manager;
    }
    try {
      return gpuManager(number);
    } catch (GraphFluxException e) {
      if (!DeviceName.isAuto(name)) {
        throw new GraphFluxException("Cannot use gpu:" + number + ". " + e.getMessage(), e);
      }
      DeviceName.warnOfUnusedGpu(e);
      return cpuManager();
    }
  }

  private static NDManager cpuManager() {
    return Torch.engine().newBaseManager(Device.cpu());
  }

  private static NDManager gpuManager(int number) {
    LibtorchLoader.prepareForGpu();
    if (!Torch.engine().hasCapability(StandardCapabilities.CUDA)) {
      throw new GraphFluxException(LibtorchLoader.whyNoGpu());
    }
    NDManager manager = Torch.engine().newBaseManager(Device.gpu(number));
    // A libtorch that has no code for this GPU fails only when a kernel runs.
    try (NDArray one = manager.ones(new Shape(1))) {
      one.toFloatArray();
      return manager;
    } catch (EngineException e) {
      manager.close();
      throw new GraphFluxException(
          "PyTorch failed on it: "
              + Messages.reason(e)
              + ". Check with nvidia-smi that it has free memory, and that this build of PyTorch"
              + " supports it.",
          e);
    }
  }
}
