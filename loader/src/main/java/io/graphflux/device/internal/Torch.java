package io.graphflux.device.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.Device;
import ai.djl.MalformedModelException;
import ai.djl.Model;
import ai.djl.engine.Engine;
import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.training.ParameterStore;
import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Startup;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * DJL's PyTorch engine, and the operations that DJL lacks. Those are methods of a TorchScript
 * class, which the engine compiles from a text resource, with no Python.
 */
public final class Torch implements AutoCloseable {
  private static final String ENGINE = "PyTorch";

  static {
    Startup.turnOffUsageReport();
  }

  private final Engine engine;
  private final Model operations;

  private Torch(Engine engine, Model operations) {
    this.engine = engine;
    this.operations = operations;
  }

  /** Loads the engine and the operations for the CPU. */
  public static Torch load() {
    try {
      Engine engine = Engine.getEngine(ENGINE);
      Model operations = engine.newModel("operations", Device.cpu());
      operations.load(new ByteArrayInputStream(scriptArchive()));
      return new Torch(engine, operations);
    } catch (EngineException
        | IllegalArgumentException
        | LinkageError
        | IOException
        | MalformedModelException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new GraphFluxException(
          "DJL's PyTorch engine did not load on "
              + System.getProperty("os.name")
              + " "
              + System.getProperty("os.arch")
              + ": "
              + Messages.reason(cause)
              + ". Training needs pytorch-engine, pytorch-jni and this platform's"
              + " pytorch-native-cpu, and a writable DJL_CACHE_DIR.",
          e);
    }
  }

  /** A column as a tensor, which on the CPU shares the column's memory. */
  public static NDArray view(NDManager manager, Column column, Shape shape) {
    return switch (column.type().element()) {
      case FLOAT16 -> share(manager, column, shape, DataType.FLOAT16);
      case FLOAT32 -> share(manager, column, shape, DataType.FLOAT32);
      case FLOAT64 -> share(manager, column, shape, DataType.FLOAT64);
      case UINT8 -> share(manager, column, shape, DataType.UINT8);
      case INT8 -> share(manager, column, shape, DataType.INT8);
      case INT32 -> share(manager, column, shape, DataType.INT32);
      case INT64 -> share(manager, column, shape, DataType.INT64);
      case BOOL -> share(manager, column, shape, DataType.BOOLEAN);
      // DJL names these two types, but its native library aborts the process on either.
      case BFLOAT16 -> manager.create(column.toFloatArray(), shape);
      case INT16 -> manager.create(column.toIntArray(), shape);
      case TEXT ->
          throw new IllegalArgumentException(
              "A text column cannot be a tensor. Read it from the batch.");
    };
  }

  private static NDArray share(NDManager manager, Column column, Shape shape, DataType type) {
    return shape.size() == 0
        ? manager.zeros(shape, type)
        : manager.create(column.rows().chunk(0).buffer(), shape, type);
  }

  public Engine engine() {
    return engine;
  }

  public NDManager newManager() {
    return operations.getNDManager().newSubManager();
  }

  /**
   * For each row of {@code targets}, the mean of the rows of {@code x} that send to it, or zeros.
   * The destinations must ascend. Only the number of targets matters. Gradients flow to {@code x}.
   */
  public NDArray meanByDestination(
      NDArray x, NDArray sources, NDArray destinations, NDArray targets) {
    return call("mean_by_destination", x, sources, destinations, targets);
  }

  @Override
  public void close() {
    operations.close();
  }

  private NDArray call(String method, NDArray... arguments) {
    try (NDArray selector = arguments[0].getManager().create(0)) {
      selector.setName("module_method:" + method);
      NDList inputs = new NDList(arguments);
      inputs.add(selector);
      // Outside training mode DJL turns gradients off for the call.
      return operations.getBlock().forward(new ParameterStore(), inputs, true).singletonOrThrow();
    }
  }

  /**
   * The smallest archive that PyTorch loads: the code, one pickled instance, no constants, a
   * version.
   */
  private static byte[] scriptArchive() throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(archive);
        InputStream code =
            requireNonNull(Torch.class.getResourceAsStream("operations.torchscript"))) {
      add(zip, "code/__torch__.py", code.readAllBytes());
      // Pickle protocol 2: make an Operations, and give it the state {"training": True}.
      add(
          zip,
          "data.pkl",
          latin1("\u0080\2c__torch__\nOperations\n)\u0081}(X\b\0\0\0training\u0088ub."));
      add(zip, "constants.pkl", latin1("\u0080\2)."));
      add(zip, "version", latin1("3\n"));
    }
    return archive.toByteArray();
  }

  private static void add(ZipOutputStream zip, String name, byte[] content) throws IOException {
    zip.putNextEntry(new ZipEntry("operations/" + name));
    zip.write(content);
  }

  private static byte[] latin1(String text) {
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }
}
