package io.graphflux.device;

import ai.djl.Device;
import ai.djl.ndarray.NDManager;
import io.graphflux.GraphFluxException;
import io.graphflux.device.internal.Torch;
import io.graphflux.internal.Messages;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a device by the name that a user gave it. */
public final class Devices {
  private static final Pattern GPU = Pattern.compile("gpu(?::([0-9]{1,4}))?");

  private Devices() {}

  /**
   * A manager of DJL's PyTorch engine, which the caller closes.
   *
   * @param name {@code cpu}, {@code gpu:N}, or {@code auto} for the first GPU if there is one
   * @throws GraphFluxException if that GPU is not there
   */
  public static NDManager newManager(String name) {
    Device device = named(name.toLowerCase(Locale.ROOT));
    return Torch.engine().newBaseManager(device);
  }

  private static Device named(String name) {
    Matcher gpu = GPU.matcher(name);
    if (name.equals("cpu")) {
      return Device.cpu();
    }
    if (!name.equals("auto") && !gpu.matches()) {
      throw new IllegalArgumentException(
          "A device (--device) is auto, cpu or gpu:N, not " + Messages.quote(name) + ".");
    }
    int count = Torch.engine().getGpuCount();
    if (name.equals("auto")) {
      return count > 0 ? Device.gpu(0) : Device.cpu();
    }
    int number = gpu.group(1) == null ? 0 : Integer.parseInt(gpu.group(1));
    if (number >= count) {
      throw new GraphFluxException(
          "There is no gpu:"
              + number
              + ": DJL sees "
              + (count == 0
                  ? "no GPU. Pass --device cpu, or give DJL its CUDA build: see docs/training.md."
                  : "gpu:0 to gpu:" + (count - 1) + "."));
    }
    return Device.gpu(number);
  }
}
