package io.graphflux.files.internal.archive;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.text.TextBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Refuses PyTorch, pickle, MATLAB and Excel files, with an error that says how to convert each. */
public final class ForeignFiles {
  /** The number that {@code torch.save} pickled first, before it wrote zip archives. */
  private static final String OLD_TORCH = "\u0080\u0002\u008a\nl\u00fc\u009cF\u00f9 j\u00a8P\u0019";

  private static final String TORCH =
      "a file of torch.save, which only Python reads. Loading it can run code. If you trust it and"
          + " it holds PyG's Data, HeteroData or a list of them, run"
          + " graphflux.write_store(torch.load(FILE, weights_only=False), STORE). For a PyG"
          + " dataset's processed file, give write_store the dataset.";
  private static final String PICKLE =
      "a Python pickle. Loading it can run code. If you trust it, take data ="
          + " pandas.read_pickle(FILE). Then for PyG's data run graphflux.write_store(data, STORE);"
          + " or import what networkx.write_graphml(data, \"graph.graphml\") or"
          + " data.to_parquet(\"table.parquet\") writes.";
  private static final String MATLAB =
      "a MATLAB file. Import what scipy.sparse.save_npz(\"graph.npz\","
          + " scipy.sparse.csr_array(scipy.io.loadmat(FILE)[NAME])) writes, where NAME is its"
          + " adjacency matrix. SciPy reads versions up to 7, and not 7.3.";
  private static final String EXCEL =
      "an Excel workbook. Save the sheet as CSV UTF-8, or import what pandas.read_excel(FILE,"
          + " dtype=str).to_csv(\"table.csv\", index=False) writes.";

  private ForeignFiles() {}

  /** Throws if a path is a file of PyTorch, Python's pickle, MATLAB or Excel. */
  public static void refuse(Path path) {
    Optional<String> kind = kindOf(path);
    if (kind.isPresent()) {
      throw new GraphFluxException(path + " is " + kind.get());
    }
  }

  private static Optional<String> kindOf(Path path) {
    if (!Files.isRegularFile(path)) {
      return Optional.empty();
    }
    if (ZipArchive.recognises(path)) {
      return kindOfZip(path);
    }
    String start = TextBytes.start(path);
    String name = Folders.nameOf(path);
    if (start.startsWith(OLD_TORCH)) {
      return Optional.of(TORCH);
    }
    // Pickles of protocols 0 and 1, and MATLAB's version 4, start with no mark.
    if (start.matches("(?s)\\x80[\\x02-\\x05].*")
        || name.matches("(?i).*\\.(pkl|g?pickle)(\\.gz)?")) {
      return Optional.of(PICKLE);
    }
    return start.matches("(?s)MATLAB [0-9.]+ MAT-file.*")
            || (name.matches("(?i).*\\.mat") && start.contains("\0\0"))
        ? Optional.of(MATLAB)
        : Optional.empty();
  }

  private static Optional<String> kindOfZip(Path path) {
    try (ZipFile zip = new ZipFile(path.toFile())) {
      if (zip.getEntry("xl/workbook.xml") != null) {
        return Optional.of(EXCEL);
      }
      return zip.stream()
          .map(ZipEntry::getName)
          .filter(name -> name.matches("[^/]+/data\\.pkl"))
          .filter(name -> zip.getEntry(name.replaceFirst("data\\.pkl$", "version")) != null)
          .findAny()
          .map(name -> TORCH);
    } catch (IOException e) {
      // Whoever reads the archive next says what is wrong with it.
      return Optional.empty();
    }
  }
}
