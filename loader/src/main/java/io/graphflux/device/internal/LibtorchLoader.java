package io.graphflux.device.internal;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the process's one libtorch, and loads it ahead of DJL.
 *
 * <p>DJL would load every library under the folder, which in a conda environment is hundreds, and
 * it obeys its variables before its system properties. So this class is DJL's "native helper": DJL
 * passes it each file that it would load, and it loads only the binding.
 */
public final class LibtorchLoader {
  private static final String LIBRARY_PATH = "PYTORCH_LIBRARY_PATH";

  /** As in "/x/libtorch.so: libcublas.so.12: cannot open shared object file". */
  private static final Pattern MISSING = Pattern.compile(": (lib[^\\s:/]+\\.so[^\\s:/]*): ");

  /** CUDA's own libraries look for these by name, and would find a toolkit's or none. */
  private static final List<String> LOADED_FIRST =
      List.of("libnvJitLink.so.*", "libnvrtc-builtins.so.*", "libnvrtc.so.*");

  private static @Nullable Libtorch named;
  private static volatile @Nullable Libtorch loaded;

  private LibtorchLoader() {}

  public static synchronized void use(Path folder) {
    if (!Platform.isLinux()) {
      throw new GraphFluxException(
          Setting.LIBTORCH
              + " works only on Linux. Set "
              + LIBRARY_PATH
              + " and PYTORCH_FLAVOR instead.");
    }
    Libtorch found =
        Libtorch.in(folder)
            .orElseThrow(
                () ->
                    new GraphFluxException(
                        folder
                            + " ("
                            + Setting.LIBTORCH
                            + ") holds no libtorch.so. Give a libtorch folder, the folder of"
                            + " Python's torch package, or a Python environment with torch."))
            .checkVersion();
    if (found.version().isEmpty() && found.binding().isEmpty()) {
      throw new GraphFluxException(
          "Nothing beside "
              + found.lib()
              + " ("
              + Setting.LIBTORCH
              + ") gives its version of PyTorch, and DJL's binding fits only "
              + Libtorch.BOUND_VERSION
              + ". Give the whole libtorch folder, with its file build-version.");
    }
    Optional<Path> other = loadedFolder().filter(lib -> !lib.equals(found.lib()));
    if (other.isPresent()) {
      throw new GraphFluxException(
          "DJL has already loaded the libtorch in "
              + other.get()
              + ", and a process can load only one. Call Devices.useLibtorch before any other use"
              + " of DJL.");
    }
    named = found;
  }

  /** Loads a CUDA libtorch, unless one is loaded. If it throws, DJL can still load its own. */
  public static synchronized void prepareForGpu() {
    if (Platform.isLinux() && loadedFolder().isEmpty()) {
      Optional<Libtorch> found = chosenByUser().or(() -> Libtorch.ofPython(System.getenv()));
      if (found.isPresent()) {
        open(found.get().checkVersion().checkCuda());
      } else if (!hasCudaBuildOnClassPath()) {
        throw new GraphFluxException("No PyTorch for CUDA was found. " + Libtorch.INSTALL);
      }
    }
  }

  /** Loads the libtorch that the user chose, if any. Otherwise DJL takes the class path's. */
  static synchronized void prepare() {
    if (Platform.isLinux() && loadedFolder().isEmpty()) {
      chosenByUser().map(Libtorch::checkVersion).ifPresent(LibtorchLoader::open);
    }
  }

  /** Why the engine, which has loaded, sees no GPU although the driver does. */
  public static String whyNoGpu() {
    Path lib = loadedFolder().orElseThrow();
    return Files.exists(lib.resolve(System.mapLibraryName("torch_cuda")))
        ? "The PyTorch in "
            + lib
            + " sees no GPU. Update NVIDIA's driver, or install PyTorch for the version of CUDA"
            + " that nvidia-smi shows."
        : "This process has already loaded a PyTorch for the CPU only, from "
            + lib
            + ". "
            + Libtorch.INSTALL
            + " A program must ask for the GPU before any other use of DJL.";
  }

  /** DJL calls this, by its name, in place of {@code System.load}. */
  public static void load(String file) {
    if (file.endsWith(Libtorch.BINDING)) {
      System.load(
          Optional.ofNullable(loaded).flatMap(Libtorch::binding).map(Path::toString).orElse(file));
    }
  }

  /** The folder of the libtorch that is in this process, whoever loaded it. */
  static Optional<Path> loadedFolder() {
    Libtorch ours = loaded;
    if (ours != null) {
      return Optional.of(ours.lib());
    }
    try {
      Class<?> djl = Class.forName("ai.djl.pytorch.jni.LibUtils");
      return Optional.of(Path.of(String.valueOf(djl.getMethod("getLibtorchPath").invoke(null))));
    } catch (ReflectiveOperationException e) {
      // The method throws until the engine has loaded.
      return Optional.empty();
    }
  }

  private static Optional<Libtorch> chosenByUser() {
    String path = System.getenv().getOrDefault(LIBRARY_PATH, System.getProperty(LIBRARY_PATH, ""));
    return Optional.ofNullable(named).or(() -> Libtorch.onLibraryPath(path));
  }

  /** Whether a jar such as {@code pytorch-native-cu128} is there. */
  private static boolean hasCudaBuildOnClassPath() {
    return hasResource("pytorch/cu128/linux-x86_64/" + Libtorch.LIBRARY);
  }

  private static boolean hasResource(String name) {
    return LibtorchLoader.class.getResource("/" + name) != null;
  }

  private static void open(Libtorch libtorch) {
    if (libtorch.binding().isEmpty() && !hasResource("jnilib/pytorch.properties")) {
      throw new GraphFluxException(
          "DJL's binding for the PyTorch in "
              + libtorch.lib()
              + " is missing. Add ai.djl.pytorch:pytorch-jni to the class path.");
    }
    try {
      List<Path> cudaFolders = libtorch.pipCudaFolders();
      List<Path> folders = Stream.concat(Stream.of(libtorch.lib()), cudaFolders.stream()).toList();
      for (String glob : LOADED_FIRST) {
        find(cudaFolders, glob).ifPresent(library -> loadWithNeeds(library, folders));
      }
      // It needs all the others, so that a failure leaves none of them loaded.
      loadWithNeeds(libtorch.lib().resolve(Libtorch.LIBRARY), folders);
      showCudaRuntimeToDjl();
    } catch (UnsatisfiedLinkError | IOException e) {
      throw new GraphFluxException(
          "The PyTorch in "
              + libtorch.lib()
              + " did not load: "
              + Messages.reason(e)
              + ". "
              + remedy(libtorch, String.valueOf(e.getMessage())),
          e);
    }
    // The jar's binding for CUDA is for x86-64 alone.
    System.setProperty(
        "PYTORCH_FLAVOR", libtorch.hasCuda() && Platform.isIntel() ? "cu128" : "cpu");
    System.setProperty(LIBRARY_PATH, libtorch.lib().toString());
    System.setProperty("ai.djl.pytorch.native_helper", LibtorchLoader.class.getName());
    loaded = libtorch;
  }

  /**
   * A process has one C++ library, and some JVMs load the system's before any code of ours runs.
   */
  private static String remedy(Libtorch libtorch, String failure) {
    Path own = libtorch.realLib().resolve("libstdc++.so.6");
    return failure.contains("libstdc++.so.6") && Files.exists(own)
        ? "It needs a newer C++ library than this JVM has loaded. Set LD_PRELOAD="
            + own
            + " and start again."
        : "Install it again, or add the folder of the library that it needs to LD_LIBRARY_PATH.";
  }

  /** Loads a library, and first each one in these folders that the system's loader cannot find. */
  private static void loadWithNeeds(Path library, List<Path> folders) {
    Set<Path> tried = new HashSet<>(Set.of(library));
    while (true) {
      try {
        System.load(library.toString());
        return;
      } catch (UnsatisfiedLinkError e) {
        Optional<Path> need =
            MISSING
                .matcher(String.valueOf(e.getMessage()))
                .results()
                .findFirst()
                .flatMap(missing -> find(folders, missing.group(1)));
        if (need.isEmpty() || !tried.add(need.get())) {
          throw e;
        }
        loadWithNeeds(need.get(), folders);
      }
    }
  }

  private static Optional<Path> find(List<Path> folders, String glob) {
    return folders.stream().flatMap(folder -> Libtorch.list(folder, glob).stream()).findFirst();
  }

  /** DJL counts GPUs through a file named libcudart.so, and libtorch's has a longer name. */
  private static void showCudaRuntimeToDjl() throws IOException {
    Optional<String> runtime =
        Files.readAllLines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1).stream()
            .filter(line -> line.matches(".*/libcudart[^/]*"))
            .map(line -> line.substring(line.indexOf('/')))
            .findFirst();
    if (runtime.isPresent()) {
      Path folder = Files.createTempDirectory("graphflux-cudart");
      Path link = Files.createSymbolicLink(folder.resolve("libcudart.so"), Path.of(runtime.get()));
      folder.toFile().deleteOnExit();
      link.toFile().deleteOnExit();
      NativeLibrary.addSearchPath("cudart", folder.toString());
    }
  }
}
