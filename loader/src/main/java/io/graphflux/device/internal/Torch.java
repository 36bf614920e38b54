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
import ai.djl.training.ParameterStore;
import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.OptionalJars;
import io.graphflux.internal.Startup;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * DJL's PyTorch engine, and the operations that DJL lacks. Those are methods of a TorchScript
 * class, which the engine compiles from a text resource, with no Python. It holds no tensor, so one
 * serves every thread and device, for the life of the process.
 */
public final class Torch {
  /** PyTorch's numbers for types. */
  public static final int INT32 = 3;

  public static final int INT64 = 4;
  public static final int FLOAT32 = 6;

  private static final String ENGINE = "PyTorch";
  private static volatile @Nullable Torch loaded;

  static {
    Startup.turnOffUsageReport();
  }

  private final Engine engine;
  private final Model operations;
  private final NDManager host;
  private final ParameterStore noParameters;

  private Torch(Engine engine, Model operations) {
    this.engine = engine;
    this.operations = operations;
    host = operations.getNDManager();
    noParameters = new ParameterStore(host, false);
  }

  private static Torch get() {
    Torch known = loaded;
    return known == null ? load() : known;
  }

  private static synchronized Torch load() {
    try {
      if (loaded == null) {
        OptionalJars.PYTORCH.require();
        LibtorchLoader.prepare();
        Engine engine = Engine.getEngine(ENGINE);
        Model operations = engine.newModel("operations", Device.cpu());
        operations.load(new ByteArrayInputStream(scriptArchive()));
        loaded = new Torch(engine, operations);
      }
      return requireNonNull(loaded);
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

  public static Engine engine() {
    return get().engine;
  }

  /** A C function of the libtorch_cpu that the engine runs on. Keep it: finding it is slow. */
  public static com.sun.jna.Function libraryFunction(String name) {
    get();
    Path library =
        LibtorchLoader.loadedFolder().orElseThrow().resolve(System.mapLibraryName("torch_cpu"));
    // RTLD_LAZY alone. JNA's default would offer libtorch's symbols to every later library.
    Map<String, ?> options = Platform.isLinux() ? Map.of(Library.OPTION_OPEN_FLAGS, 1) : Map.of();
    return NativeLibrary.getInstance(library.toString(), options).getFunction(name);
  }

  /** Starts a call of a method, whose result will belong to the manager of the first tensor. */
  public static Call of(String method, NDArray... tensors) {
    return new Call(method, tensors);
  }

  /** A method and its tensors, which still lacks its numbers. */
  public record Call(String method, NDArray[] tensors) {
    public NDArray run(long... numbers) {
      return runAll(numbers).singletonOrThrow();
    }

    public NDList runAll(long... numbers) {
      return get().call(this, host -> host.create(numbers.length == 0 ? new long[1] : numbers));
    }

    public NDArray runWithFractions(double... numbers) {
      return get().call(this, host -> host.create(numbers)).singletonOrThrow();
    }
  }

  /** A view of the first rows of {@code x}, which belongs to the manager of {@code beside}. */
  public static NDArray head(NDArray beside, NDArray x, long rows) {
    if (x.getShape().dimension() == 0 || x.size(0) < rows) {
      throw new IllegalArgumentException(
          "A tensor of shape "
              + x.getShape()
              + " lacks a row for each of "
              + rows
              + " nodes or edges.");
    }
    return of("slice", beside, x).run(0, rows, 1);
  }

  /** Some rows of {@code x}, which belong to the manager of {@code rows}. */
  public static NDArray select(NDArray x, NDArray rows) {
    return of("select", rows, x, rows).run();
  }

  /** A column as float32, with each row flattened. */
  public static NDArray matrix(NDArray column) {
    return of("as_matrix", column).run();
  }

  private NDList call(Call call, Function<NDManager, NDArray> numbers) {
    try (NDArray last = numbers.apply(host);
        NDArray selector = host.create(0);
        NDList views = new NDList()) {
      selector.setName("module_method:" + call.method());
      NDList inputs = new NDList();
      for (NDArray tensor : call.tensors()) {
        String name = tensor.getName();
        if (name == null || name.isEmpty()) {
          inputs.add(tensor);
        } else {
          // DJL reads a name such as "encoder.weight" as an entry of a dictionary. A view has none.
          views.add(tensor.reshape(tensor.getShape()));
          inputs.add(views.get(views.size() - 1));
        }
      }
      inputs.add(last);
      inputs.add(selector);
      // Outside training mode DJL turns gradients off for the call.
      return operations.getBlock().forward(noParameters, inputs, true);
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
