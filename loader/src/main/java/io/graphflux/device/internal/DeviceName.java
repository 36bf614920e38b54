package io.graphflux.device.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.gpu.internal.Cuda;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Reads a device's name, and checks it against the CUDA driver. It loads no class of DJL. */
public final class DeviceName {
  private static final Pattern GPU =
      Pattern.compile("gpu(?::([0-9]{1,4}))?", Pattern.CASE_INSENSITIVE);
  private static final String INSTALL_DRIVER =
      "Install NVIDIA's driver, 525 or later, and check that nvidia-smi lists the GPU. A container"
          + " needs --gpus all.";
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private DeviceName() {}

  /**
   * The number of the GPU that a name stands for, or -1 for the CPU.
   *
   * @param name {@code cpu}, {@code gpu}, {@code gpu:N} or {@code auto}
   * @throws GraphFluxException if it names a GPU that the driver does not show
   */
  public static int gpuNumber(String name) {
    if (name.equalsIgnoreCase("cpu")) {
      return -1;
    }
    if (isAuto(name)) {
      return firstGpu();
    }
    Matcher gpu = GPU.matcher(name);
    if (!gpu.matches()) {
      throw new SettingException(
          "A device ("
              + Setting.DEVICE
              + ") is auto, cpu or gpu:N, not "
              + Messages.quote(name.toLowerCase(Locale.ROOT))
              + ".");
    }
    int number = gpu.group(1) == null ? 0 : Integer.parseInt(gpu.group(1));
    String missing = "There is no gpu:" + number;
    int count;
    try {
      count = gpuCount();
    } catch (GraphFluxException e) {
      throw new GraphFluxException(
          missing + ". " + e.getMessage() + " Or pass " + Setting.DEVICE.to("cpu") + ".", e);
    }
    if (count == 0) {
      throw new GraphFluxException(
          missing + ": no NVIDIA GPU is visible. Pass " + Setting.DEVICE.to("cpu") + ".");
    }
    if (number >= count) {
      throw new GraphFluxException(missing + ": the driver has gpu:0 to gpu:" + (count - 1) + ".");
    }
    return number;
  }

  public static boolean isAuto(String name) {
    return name.equalsIgnoreCase("auto");
  }

  /** Says, once in a process, why {@code auto} takes the CPU on a machine that has a GPU. */
  public static void warnOfUnusedGpu(GraphFluxException reason) {
    if (!WARNED.getAndSet(true)) {
      LoggerFactory.getLogger(DeviceName.class)
          .warn("Using the CPU, since the GPU cannot be used. {}", reason.getMessage());
    }
  }

  private static int firstGpu() {
    try {
      if (gpuCount() == 0) {
        return -1;
      }
      // Tests name the stand-in by a system property, in a JVM that other tests share.
      boolean namedByVariable = !System.getenv().getOrDefault(Cuda.DRIVER_SETTING, "").isEmpty();
      return !Cuda.find().orElseThrow().isStandIn() || namedByVariable ? 0 : -1;
    } catch (GraphFluxException e) {
      warnOfUnusedGpu(e);
      return -1;
    }
  }

  /** Throws if the driver fails, or if the machine has a GPU that no driver shows. */
  private static int gpuCount() {
    Optional<Cuda> driver;
    try {
      driver = Cuda.find();
    } catch (Cuda.Failure e) {
      throw new GraphFluxException(e.getMessage() + " " + INSTALL_DRIVER, e);
    }
    int count = driver.map(Cuda::deviceCount).orElse(0);
    boolean hiddenByUser = System.getenv("CUDA_VISIBLE_DEVICES") != null;
    if (count == 0 && !hiddenByUser && hasNvidiaGpu(Path.of("/sys/bus/pci/devices"))) {
      throw new GraphFluxException(
          "This machine has an NVIDIA GPU, but "
              + (driver.isEmpty() ? "libcuda.so.1 is missing. " : "the driver does not show it. ")
              + INSTALL_DRIVER);
    }
    return count;
  }

  /** Whether Linux lists a PCI device of NVIDIA's in the class of display controllers. */
  static boolean hasNvidiaGpu(Path pciDevices) {
    try (DirectoryStream<Path> devices = Files.newDirectoryStream(pciDevices)) {
      for (Path device : devices) {
        if (Files.readString(device.resolve("vendor")).startsWith("0x10de")
            && Files.readString(device.resolve("class")).startsWith("0x03")) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      return false;
    }
  }
}
