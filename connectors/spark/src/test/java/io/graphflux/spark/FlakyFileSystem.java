package io.graphflux.spark;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.EnumSet;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.spark.TaskContext;

/** Local files under the scheme {@code flaky}, where a task's first attempt leaves half a file. */
public final class FlakyFileSystem extends RawLocalFileSystem {
  @Override
  public URI getUri() {
    return URI.create("flaky:///");
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int buffer,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    FSDataOutputStream out =
        super.createNonRecursive(file, permission, flags, buffer, replication, blockSize, progress);
    if (TaskContext.get().attemptNumber() > 0) {
      return out;
    }
    try (out) {
      out.writeBytes("ARROW1");
    }
    Files.writeString(
        pathToFile(file.getParent().getParent()).toPath().resolveSibling("failed"), "");
    throw new IOException("The disk has gone.");
  }
}
