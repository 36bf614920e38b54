package io.graphflux.device.internal;

import static io.graphflux.device.internal.LibtorchTest.pip;
import static io.graphflux.device.internal.LibtorchTest.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.djl.ndarray.NDManager;
import ai.djl.util.cuda.CudaUtils;
import com.sun.jna.Platform;
import io.graphflux.GraphFluxException;
import io.graphflux.device.Devices;
import io.graphflux.gpu.internal.Cuda;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A process loads one libtorch and one driver, so each case has a JVM of its own. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class GpuSetUpTest {
  private static final String ONE_GPU =
      "int cuInit(int f) { return 0; } int cuDeviceGetCount(int* n) { *n = 1; return 0; }";
  private static final String WARNING = "Using the CPU, since the GPU cannot be used. ";

  /** The environment that .ci/run makes. */
  private static final Path CONDA =
      Path.of(
          System.getenv()
              .getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
          "graphflux-ci/python");

  @TempDir private Path folder;
  private final Map<String, String> variables = new HashMap<>();
  private final List<String> flags = new ArrayList<>();

  /** Each argument is a device's name or a question, and gives one line. */
  public static void main(String[] arguments) throws IOException {
    for (String argument : arguments) {
      try {
        System.out.println(argument + " -> " + answer(argument));
      } catch (GraphFluxException e) {
        System.out.println(argument + " fails: " + e.getMessage());
      }
    }
  }

  private static Object answer(String question) throws IOException {
    if (question.startsWith("/")) {
      Devices.useLibtorch(Path.of(question));
      return "set";
    }
    return switch (question) {
      case "number" -> DeviceName.gpuNumber("gpu");
      case "count" -> CudaUtils.getGpuCount();
      case "float32" -> Torch.libraryFunction("aoti_torch_dtype_float32").invokeInt(new Object[0]);
      case "mapped" ->
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.endsWith("/libtorch_cpu.so"))
              .map(line -> line.substring(line.indexOf('/')))
              .distinct()
              .toList();
      default -> {
        try (NDManager manager = Devices.newManager(question)) {
          float sum = manager.eye(3).mul(2).matMul(manager.eye(3)).sum().getFloat();
          String name = manager.getName().startsWith("gpu") ? " as " + manager.getName() : "";
          yield sum + " on " + manager.getDevice() + name;
        }
      }
    };
  }

  private String run(String... questions) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dai.djl.offline=true"));
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), getClass().getName()));
    command.addAll(List.of(questions));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().retainAll(List.of("HOME", "OMP_NUM_THREADS"));
    builder.environment().putAll(variables);
    return outputOf(builder);
  }

  private String outputOf(ProcessBuilder builder) throws Exception {
    Path output = folder.resolve("output");
    Process child = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      int status = child.waitFor();
      assertThat(status).as(Files.readString(output)).isZero();
      return Files.readString(output);
    } finally {
      child.destroyForcibly();
    }
  }

  private Path compile(Path library, String code, String... needs) throws Exception {
    Files.createDirectories(library.getParent());
    List<String> command = new ArrayList<>(List.of("gcc", "-shared", "-fPIC", "-o" + library));
    command.add(write(folder.resolve("library.c"), code).toString());
    command.add("-Wl,--no-as-needed,-soname," + library.getFileName());
    command.addAll(List.of(needs));
    try {
      outputOf(new ProcessBuilder(command));
    } catch (IOException e) {
      abort("Needs gcc");
    }
    return library;
  }

  private void useDriver(String code) throws Exception {
    variables.put(Cuda.DRIVER_SETTING, compile(folder.resolve("driver.so"), code).toString());
  }

  private static Path condaLibrary() throws IOException {
    assumeTrue(Files.exists(CONDA.resolve("lib/libtorch.so")), "Needs the PyTorch of .ci/run");
    return CONDA.resolve("lib/libtorch_cpu.so").toRealPath();
  }

  @Test
  void condasLibtorchLoadsFromOneSettingWhichWinsOverTheVariable() throws Exception {
    Path library = condaLibrary();
    variables.put("PYTORCH_LIBRARY_PATH", pip(folder, "2.5.1+cpu").toString());
    String[] questions = {CONDA.toString(), "cpu", "float32", "mapped"};
    String output = run(questions);
    // Debian's JVM starts with the system's C++ library, which may be too old for conda's PyTorch.
    Matcher advice = Pattern.compile("Set LD_PRELOAD=(.+) and start again").matcher(output);
    if (advice.find()) {
      variables.put("LD_PRELOAD", advice.group(1));
      output = run(questions);
    }
    assertThat(output)
        .contains("cpu -> 6.0 on cpu()", "float32 -> 6", "mapped -> [" + library + "]");
  }

  @Test
  void djlsVariablesStillChooseALibtorch() throws Exception {
    Path library = condaLibrary();
    variables.put("PYTORCH_LIBRARY_PATH", Libtorch.in(CONDA).orElseThrow().lib().toString());
    variables.put("PYTORCH_FLAVOR", "cpu");
    variables.put("LD_LIBRARY_PATH", library.getParent().toString());
    assertThat(run("cpu", "mapped")).contains("6.0 on cpu()", "mapped -> [" + library + "]");
  }

  /** The libtorch is the CPU's, behind a libtorch.so that needs a CUDA runtime in pip's place. */
  @Test
  void thePythonEnvironmentsLibtorchLoadsWithTheCudaRuntimeThatPipPutBesideIt() throws Exception {
    assumeTrue(Platform.isIntel(), "Takes the binding for x86-64");
    Torch.engine();
    Path library =
        LibtorchLoader.loadedFolder().orElseThrow().resolve("libtorch_cpu.so").toRealPath();
    Path lib = pip(folder.resolve("venv"), "2.7.1+cu128");
    Path runtime =
        compile(
            lib.resolve("../../nvidia/cuda_runtime/lib/libcudart.so.12").normalize(),
            """
            int cudaGetDeviceCount(int* n) { *n = 3; return 0; }
            int cudaRuntimeGetVersion(int* v) { *v = 12080; return 0; }
            int cudaDeviceGetAttribute(int* v, int which, int device) { *v = 8; return 0; }
            """);
    String runPath = "-Wl,-rpath," + library.getParent();
    compile(lib.resolve("libtorch.so"), "", runtime.toString(), library.toString(), runPath);
    try (var binding = getClass().getResourceAsStream("/jnilib/linux-x86_64/cpu/libdjl_torch.so")) {
      Files.copy(binding, lib.resolve("libdjl_torch.so"));
    }
    useDriver(ONE_GPU);
    variables.put("VIRTUAL_ENV", folder.resolve("venv").toString());
    assertThat(run("gpu:0", "count", "mapped"))
        .contains("gpu:0 fails: Cannot use gpu:0. The PyTorch in " + lib + " sees no GPU")
        .contains("count -> 3", "mapped -> [" + library + "]");
  }

  @Test
  void aGpuWithNoFitLibtorchFailsByNameAndWarnsOnceUnderAuto() throws Exception {
    useDriver(ONE_GPU);
    assertThat(run("gpu")).contains("Cannot use gpu:0. No PyTorch for CUDA was found. Install");
    variables.put("CONDA_PREFIX", folder.toString());
    Path lib = pip(folder, "2.7.1+cpu");
    String reason = lib + " holds a PyTorch for the CPU only. Install PyTorch 2.7.1 for CUDA";
    assertThat(run("gpu:0", "auto", "auto", "gpu:1"))
        .contains("gpu:0 fails: Cannot use gpu:0. " + reason, WARNING + reason)
        .containsOnlyOnce(WARNING)
        .contains("auto -> 6.0 on cpu()", "There is no gpu:1: the driver has gpu:0 to gpu:0.");
    pip(folder, "2.10.0+cu130");
    assertThat(run("gpu")).contains(lib + " holds PyTorch 2.10.0");
  }

  @Test
  void aLibtorchThatDoesNotLoadLeavesTheCpuToAuto() throws Exception {
    useDriver(ONE_GPU);
    variables.put("VIRTUAL_ENV", folder.toString());
    Path lib = pip(folder, "2.7.1+cu128");
    Path lost = compile(folder.resolve("elsewhere/libcublas.so.99"), "");
    compile(lib.resolve("libtorch.so"), "", lost.toString());
    assertThat(run("auto"))
        .contains(WARNING + "The PyTorch in " + lib + " did not load", "libcublas.so.99")
        .contains("auto -> 6.0 on cpu()");
  }

  @Test
  void aDriverThatFailsIsNamed() throws Exception {
    useDriver(
        "int cuInit(int f) { return 803; }"
            + " int cuGetErrorName(int e, const char** n) { *n = \"MISMATCH\"; return 0; }");
    String reason = "The CUDA driver's cuInit failed with MISMATCH (803). Install NVIDIA's driver";
    assertThat(run("gpu:0", "auto"))
        .contains("There is no gpu:0. " + reason, WARNING + reason, "auto -> 6.0 on cpu()");
  }

  @Test
  void theStandInGivesTheCpuUnderTheGpusNameAndServesAutoOnlyFromTheVariable() throws Exception {
    useDriver(ONE_GPU + " long graphflux_stand_in_get(char* name) { return -1; }");
    assertThat(run("auto")).contains("auto -> 6.0 on cpu() as gpu:0");
    flags.add("-D" + Cuda.DRIVER_SETTING + "=" + variables.remove(Cuda.DRIVER_SETTING));
    assertThat(run("auto", "gpu"))
        .contains("auto -> 6.0 on cpu()\n", "gpu -> 6.0 on cpu() as gpu:0")
        .doesNotContain(WARNING);
  }

  @Test
  void aGpusNumberIsCheckedWithNoClassOfDjl() throws Exception {
    useDriver(ONE_GPU);
    flags.add("-verbose:class");
    assertThat(run("number"))
        .contains("number -> 0", "] io.graphflux.")
        .doesNotContain("] ai.djl.");
  }
}
