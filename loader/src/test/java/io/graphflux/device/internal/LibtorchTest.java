package io.graphflux.device.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.device.Devices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Folders that are laid out as pip, conda and libtorch's zip do it, with empty libraries. */
@EnabledOnOs(OS.LINUX)
class LibtorchTest {
  static final String PACKAGE = "lib/python3.12/site-packages/torch";

  @TempDir private Path folder;

  static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  /** Makes an environment, and gives the folder of its libraries. */
  static Path pip(Path environment, String version) throws IOException {
    Path torch = environment.resolve(PACKAGE);
    write(torch.resolve("version.py"), "__version__ = '" + version + "'\nhip = '6.3.42'\n");
    return libraries(torch, version.contains("+cu"));
  }

  private Path zip(String version) throws IOException {
    write(folder.resolve("libtorch/build-version"), version + "\n");
    return libraries(folder.resolve("libtorch"), version.contains("+cu"));
  }

  private Path conda(String version) throws IOException {
    write(
        folder.resolve("conda/include/torch/csrc/api/include/torch/version.h"),
        "#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION \\\n  \"" + version + "\"\n");
    return libraries(folder.resolve("conda"), true);
  }

  private static Path libraries(Path root, boolean cuda) throws IOException {
    if (cuda) {
      write(root.resolve("lib/libtorch_cuda.so"), "");
    }
    return write(root.resolve("lib/libtorch.so"), "").getParent();
  }

  @Test
  void eachLayoutIsFoundFromEachOfItsFolders() throws IOException {
    Path pip = pip(folder.resolve("venv"), "2.7.1+cu128");
    for (Path lib : List.of(pip, zip("2.7.1+cu126"), conda("2.7.1"))) {
      assertThat(Libtorch.in(lib.getParent())).contains(new Libtorch(lib));
      assertThat(Libtorch.in(lib).orElseThrow().checkVersion().checkCuda().version())
          .contains("2.7.1");
    }
    assertThat(Libtorch.in(folder.resolve("venv"))).contains(new Libtorch(pip));
    assertThat(Libtorch.onLibraryPath(folder + "::" + pip)).contains(new Libtorch(pip));
    assertThat(Libtorch.onLibraryPath(pip + "/libtorch.so")).contains(new Libtorch(pip));
  }

  @Test
  void anotherVersionIsRefusedByNameUnlessItHasABinding() throws IOException {
    for (Path lib : List.of(pip(folder, "2.10.0+cu130"), zip("2.10.0+cu130"), conda("2.10.0"))) {
      assertThatThrownBy(() -> Devices.useLibtorch(lib))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageStartingWith(lib + " holds PyTorch 2.10.0, and DJL's binding fits only 2.7.1");
      Path binding = write(lib.resolve("libdjl_torch.so"), "");
      assertThat(new Libtorch(lib).checkVersion().binding()).contains(binding);
    }
  }

  @Test
  void aFolderWithNoLibtorchOrNoVersionIsRefused() throws IOException {
    assertThatThrownBy(() -> Devices.useLibtorch(folder.resolve("absent")))
        .hasMessageContaining("absent (Devices.useLibtorch) holds no libtorch.so");
    Path bare = libraries(folder.resolve("bare"), true);
    assertThatThrownBy(() -> Devices.useLibtorch(bare))
        .hasMessageStartingWith(
            "Nothing beside " + bare + " (Devices.useLibtorch) gives its version");
  }

  @Test
  void aLibtorchComesTooLateOnceTheEngineHasLoaded() throws IOException {
    Path lib = zip("2.7.1+cu128");
    assertThat(Torch.libraryFunction("aoti_torch_dtype_float32").invokeInt(new Object[0]))
        .isEqualTo(Torch.FLOAT32);
    assertThatThrownBy(() -> Devices.useLibtorch(lib))
        .hasMessageContaining("Call Devices.useLibtorch before any other use of DJL");
  }

  @Test
  void theActiveEnvironmentIsAVirtualOneThenCondasThenThatOfPythonOnThePath() throws IOException {
    Path venv = pip(folder.resolve("venv"), "2.7.1+cu128");
    Path conda = conda("2.7.1");
    Path user = pip(folder.resolve("user"), "2.7.1+cu128");
    Path python = write(folder.resolve("bin/python3"), "#!/bin/sh\necho " + user.getParent());
    assertThat(python.toFile().setExecutable(true)).isTrue();

    assertThat(Libtorch.ofPython(variables("venv", "conda"))).contains(new Libtorch(venv));
    assertThat(Libtorch.ofPython(variables("absent", "conda"))).contains(new Libtorch(conda));
    assertThat(Libtorch.ofPython(variables("absent", "absent"))).contains(new Libtorch(user));
    write(python, "#!/bin/sh\nexit 1");
    assertThat(Libtorch.ofPython(variables("absent", "absent"))).isEmpty();
  }

  private Map<String, String> variables(String virtual, String conda) {
    return Map.of(
        "VIRTUAL_ENV", folder.resolve(virtual).toString(),
        "CONDA_PREFIX", folder.resolve(conda).toString(),
        "PATH", folder + ":" + folder.resolve("bin"));
  }

  @Test
  void onlyNvidiasDisplayControllersCountAsGpus() throws IOException {
    write(folder.resolve("intel/vendor"), "0x8086\n");
    write(folder.resolve("intel/class"), "0x030000\n");
    write(folder.resolve("bridge/vendor"), "0x10de\n");
    write(folder.resolve("bridge/class"), "0x068000\n");
    assertThat(DeviceName.hasNvidiaGpu(folder)).isFalse();
    write(folder.resolve("gpu/vendor"), "0x10de\n");
    write(folder.resolve("gpu/class"), "0x030200\n");
    assertThat(DeviceName.hasNvidiaGpu(folder)).isTrue();
  }
}
