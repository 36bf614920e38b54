package io.graphflux;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.Devices;

/** The device that the tests run on: {@code -Dgraphflux.device}, or the CPU. */
public final class TestDevice {
  public static final String NAME = System.getProperty("graphflux.device", "cpu");

  private TestDevice() {}

  public static NDManager newManager() {
    return Devices.newManager(NAME);
  }

  /** How many arrays and child managers a manager holds itself. DJL tells that only in its text. */
  public static int resources(NDManager manager) {
    return Integer.parseInt(manager.toString().replaceFirst(".*Resource size: ", ""));
  }
}
