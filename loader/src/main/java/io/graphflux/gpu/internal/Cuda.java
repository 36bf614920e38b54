package io.graphflux.gpu.internal;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CUDA driver's library. Handles and addresses are longs, and a failed call throws. */
public final class Cuda {
  /** Names the driver's library, as a variable of the environment or else a system property. */
  public static final String DRIVER_SETTING = "GRAPHFLUX_CUDA_DRIVER";

  static final int OUT_OF_MEMORY = 2;
  static final int ALREADY_LOCKED = 712;
  private static final int NO_DEVICE = 100;

  private static @Nullable Cuda loaded;

  private final NativeLibrary library;
  private final boolean standIn;
  private final int deviceCount;

  /** A call that failed. */
  public static final class Failure extends GraphFluxException {
    private static final long serialVersionUID = 1;

    Failure(String message) {
      super(message);
    }
  }

  private Cuda(NativeLibrary library) {
    this.library = library;
    standIn = has("graphflux_stand_in_get");
    int status = status("cuInit", 0);
    int[] count = new int[1];
    if (status != NO_DEVICE) {
      check("cuInit", status);
      call("cuDeviceGetCount", count);
    }
    deviceCount = count[0];
  }

  /**
   * The driver, or none if the machine has none.
   *
   * @throws GraphFluxException if the one that was named does not load, or it does not start
   */
  public static synchronized Optional<Cuda> find() {
    if (loaded == null) {
      String named =
          Optional.ofNullable(System.getenv(DRIVER_SETTING))
              .filter(name -> !name.isEmpty())
              .orElse(System.getProperty(DRIVER_SETTING));
      try {
        loaded =
            new Cuda(
                NativeLibrary.getInstance(
                    named != null ? named : Platform.isWindows() ? "nvcuda" : "libcuda.so.1"));
      } catch (UnsatisfiedLinkError e) {
        if (named != null) {
          throw new GraphFluxException(
              DRIVER_SETTING
                  + " is "
                  + Messages.quote(named)
                  + ", which did not load as a CUDA driver. Give the library's full path, or unset"
                  + " it.",
              e);
        }
      }
    }
    return Optional.ofNullable(loaded);
  }

  public int deviceCount() {
    return deviceCount;
  }

  /** Whether it is the tests' stand-in, whose device memory is the host's. */
  public boolean isStandIn() {
    return standIn;
  }

  void call(String function, Object... arguments) {
    check(function, status(function, arguments));
  }

  /** Calls a function whose first argument receives a handle, and gives that. */
  long create(String function, Object... arguments) {
    long[] handle = new long[1];
    call(function, Stream.concat(Stream.of(handle), Stream.of(arguments)).toArray());
    return handle[0];
  }

  int status(String function, Object... arguments) {
    return library.getFunction(function).invokeInt(arguments);
  }

  void check(String function, int status) {
    if (status != 0) {
      String[] name = {""};
      status("cuGetErrorName", status, name);
      throw new Failure(
          "The CUDA driver's " + function + " failed with " + name[0] + " (" + status + ").");
    }
  }

  private boolean has(String function) {
    try {
      library.getFunction(function);
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }
}
