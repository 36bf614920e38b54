package io.graphflux.spark.internal;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;

/** Finds Spark's scratch space, which is {@code spark.local.dir} or what the cluster sets. */
final class LocalDisk {
  /** How YARN, a standalone worker and Kubernetes give an executor its folders. */
  private static final List<String> VARIABLES =
      List.of("LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "SPARK_LOCAL_DIRS");

  private LocalDisk() {}

  /** A folder that is removed when the application ends. Of several disks it takes any. */
  static Path folder() {
    // On the driver this is in the scratch space, and on an executor it is the working directory.
    Path files = Path.of(SparkFiles.getRootDirectory());
    List<String> folders =
        VARIABLES.stream()
            .map(System::getenv)
            .filter(Objects::nonNull)
            .limit(1)
            .flatMap(list -> Stream.of(list.split("[," + File.pathSeparator + "]")))
            .toList();
    return !files.equals(Path.of(".")) || folders.isEmpty()
        ? files.toAbsolutePath()
        : Path.of(folders.get(ThreadLocalRandom.current().nextInt(folders.size())));
  }
}
