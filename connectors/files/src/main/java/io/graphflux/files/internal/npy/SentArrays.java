package io.graphflux.files.internal.npy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Arrays that another process holds, and sends straight into an import's scratch space.
 *
 * <pre>
 * {"meta":   what {@link DescribedLayout} reads,
 *  "arrays": {ARRAY: {"dtype": a NumPy code such as "f4", "shape", "bytes"}}}
 * </pre>
 */
public final class SentArrays {
  /** Starts each error that the data is to blame for. */
  public static final String REFUSED = "The graph cannot be stored";

  /** The process that has the arrays. */
  public interface Sender {
    /** Fills rows with an array's bytes from an offset on, little-endian and in C order. */
    void fill(String array, long offset, Rows rows);
  }

  private SentArrays() {}

  public static void read(Json description, Sender sender, ImportJob job) {
    Map<String, NpyArray> arrays = new HashMap<>();
    description
        .get("arrays")
        .map(json -> json)
        .forEach(
            (name, json) -> arrays.put(name + NamedArrays.SUFFIX, array(name, json, sender, job)));
    NamedArrays named =
        new NamedArrays(
            Path.of(REFUSED),
            arrays.keySet().stream(),
            file -> Messages.named(arrays, file, "array"));
    try {
      new DescribedLayout(named, job).read(description.get("meta"));
    } catch (IllegalArgumentException e) {
      throw new GraphFluxException(REFUSED + ": " + Messages.clause(e) + ".", e);
    }
  }

  private static NpyArray array(String name, Json json, Sender sender, ImportJob job) {
    byte[] header = NpyHeader.format(json.get("dtype").text(), json.get("shape").list(Json::int64));
    NpyArray.Bytes bytes =
        (position, count, width) -> {
          Rows rows = Rows.allocate(job.scratch(), count, width);
          if (rows.byteSize() > 0) {
            sender.fill(name, position - header.length, rows);
          }
          return rows;
        };
    return new NpyArray(
        REFUSED, header, header.length + json.get("bytes").int64(), bytes, job.scratch());
  }
}
