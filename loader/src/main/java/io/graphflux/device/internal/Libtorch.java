package io.graphflux.device.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Setting;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A build of PyTorch's libraries on a Linux machine's disk.
 *
 * @param lib the folder that holds {@code libtorch.so}
 */
record Libtorch(Path lib) {
  /** The version that the binding in DJL's {@code pytorch-jni} was built for. */
  static final String BOUND_VERSION = "2.7.1";

  static final String LIBRARY = "libtorch.so";
  static final String BINDING = "libdjl_torch.so";
  static final String INSTALL =
      "Install PyTorch "
          + BOUND_VERSION
          + " for CUDA (pip install torch=="
          + BOUND_VERSION
          + ") in the active Python environment, or pass "
          + Setting.LIBTORCH.to("DIR")
          + ".";

  /** Beside {@code lib}: in a Python package, in libtorch's zip, and in a conda environment. */
  private static final List<String> VERSION_FILES =
      List.of(
          "version.py",
          "build-version",
          "include/torch/csrc/api/include/torch/version.h",
          "include/torch/headeronly/version.h");

  private static final Pattern VERSION = Pattern.compile("(?:^|['\"])(\\d+\\.\\d+\\.\\d+)");

  /** Imports nothing of torch's, and does not look in the working directory. */
  private static final String FIND_TORCH =
      "import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u;"
          + " print(u.find_spec('torch').submodule_search_locations[0])";

  /** The one in a libtorch folder, its {@code lib}, torch's package folder or an environment. */
  static Optional<Libtorch> in(Path folder) {
    Path root = folder.toAbsolutePath().normalize();
    Stream<Path> packages =
        Stream.of("lib", "lib64")
            .flatMap(lib -> list(root.resolve(lib), "python3*").stream())
            .filter(python -> !Files.isSymbolicLink(python))
            .map(python -> python.resolve("site-packages/torch/lib"));
    return Stream.concat(packages, Stream.of(root, root.resolve("lib")))
        .filter(lib -> Files.isRegularFile(lib.resolve(LIBRARY)))
        .findFirst()
        .map(Libtorch::new);
  }

  /** The one that DJL takes from a list of folders, or of {@code libtorch.so} files. */
  static Optional<Libtorch> onLibraryPath(String path) {
    return folders(path)
        .map(entry -> entry.endsWith(LIBRARY) ? entry : entry.resolve(LIBRARY))
        .filter(Files::isRegularFile)
        .findFirst()
        .map(library -> new Libtorch(library.resolve("..").normalize()));
  }

  /** The one of the Python environment that these variables make active. */
  static Optional<Libtorch> ofPython(Map<String, String> variables) {
    return Stream.of("VIRTUAL_ENV", "CONDA_PREFIX")
        .map(name -> variables.getOrDefault(name, ""))
        .filter(environment -> !environment.isEmpty())
        .flatMap(environment -> in(Path.of(environment)).stream())
        .findFirst()
        .or(
            () ->
                folders(variables.getOrDefault("PATH", ""))
                    .flatMap(bin -> Stream.of(bin.resolve("python"), bin.resolve("python3")))
                    .filter(Files::isExecutable)
                    .findFirst()
                    .flatMap(Libtorch::ask));
  }

  private static Optional<Libtorch> ask(Path python) {
    try {
      Process process =
          new ProcessBuilder(python.toString(), "-c", FIND_TORCH)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      try {
        return process.waitFor(20, TimeUnit.SECONDS) && process.exitValue() == 0
            ? process
                .inputReader(StandardCharsets.UTF_8)
                .lines()
                .reduce((earlier, last) -> last)
                .flatMap(torch -> in(Path.of(torch)))
            : Optional.empty();
      } finally {
        process.destroyForcibly();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  Optional<String> version() {
    return Stream.of(lib, realLib())
        .flatMap(folder -> VERSION_FILES.stream().map(folder::resolveSibling))
        .flatMap(file -> VERSION.matcher(text(file)).results())
        .map(match -> match.group(1))
        .findFirst();
  }

  boolean hasCuda() {
    return Files.exists(lib.resolve("libtorch_cuda.so"));
  }

  /** A binding that was built for it. DJL's own cache puts DJL's version before the name. */
  Optional<Path> binding() {
    return list(lib, "*" + BINDING).stream().findFirst();
  }

  /** Throws if it is known to be of a version that no binding at hand was built for. */
  Libtorch checkVersion() {
    String version = version().orElse(BOUND_VERSION);
    if (!version.equals(BOUND_VERSION) && binding().isEmpty()) {
      throw new GraphFluxException(
          lib
              + " holds PyTorch "
              + version
              + ", and DJL's binding fits only "
              + BOUND_VERSION
              + ". "
              + INSTALL
              + " Or build DJL's "
              + BINDING
              + " for "
              + version
              + " and put it in that folder.");
    }
    return this;
  }

  Libtorch checkCuda() {
    if (!hasCuda()) {
      throw new GraphFluxException(lib + " holds a PyTorch for the CPU only. " + INSTALL);
    }
    return this;
  }

  /** Where pip has put CUDA's libraries, each of which is a package beside torch. */
  List<Path> pipCudaFolders() {
    return Stream.of(lib, realLib())
        .distinct()
        .map(folder -> folder.resolve("../..").normalize())
        .flatMap(
            packages ->
                Stream.concat(
                    list(packages.resolve("nvidia"), "*").stream(),
                    Stream.of(packages.resolve("cusparselt"))))
        .map(each -> each.resolve("lib"))
        .toList();
  }

  /** The folder that {@code libtorch.so} really lies in, if it is a link. */
  Path realLib() {
    try {
      return lib.resolve(LIBRARY).toRealPath().resolve("..").normalize();
    } catch (IOException e) {
      return lib;
    }
  }

  /** A folder's entries that match a glob, or none if it cannot be read. */
  static List<Path> list(Path folder, String glob) {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
      entries.forEach(found::add);
    } catch (IOException e) {
      return List.of();
    }
    return found.stream().sorted().toList();
  }

  private static Stream<Path> folders(String path) {
    return Stream.of(path.split(File.pathSeparator))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> Path.of(entry).toAbsolutePath());
  }

  private static String text(Path file) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }
}
