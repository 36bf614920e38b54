package io.graphflux.internal;

import io.graphflux.GraphFluxException;
import java.nio.ByteBuffer;

/** Checks the JVM's flags and turns off DJL's telemetry, before Arrow or DJL does any work. */
public final class Startup {
  private static final boolean NIO_IS_OPEN =
      ByteBuffer.class.getModule().isOpen("java.nio", Startup.class.getModule());

  static {
    turnOffUsageReport();
  }

  private Startup() {}

  /** Stops DJL from reporting its use over the network. */
  public static void turnOffUsageReport() {
    System.setProperty("OPT_OUT_TRACKING", "true");
  }

  /** Fails with one line if the JVM lacks the flag that Arrow's memory access needs. */
  public static void checkJvm() {
    if (!NIO_IS_OPEN) {
      throw new GraphFluxException(
          "GraphFlux needs the JVM flag --add-opens=java.base/java.nio=ALL-UNNAMED; add it to the"
              + " java command.");
    }
  }
}
