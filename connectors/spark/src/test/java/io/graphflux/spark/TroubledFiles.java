package io.graphflux.spark;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** The local disk under the scheme {@code troubled}. As on HDFS, a rename replaces nothing. */
public final class TroubledFiles extends FilterFileSystem {
  /** Sees each step, as "create PATH", "delete PATH" or "rename PATH", before it is taken. */
  interface Hook {
    void before(String step) throws IOException;
  }

  static volatile Hook hook = step -> {};

  /** The same for Hadoop's other interface, by which HDFS replaces a file. */
  public static final class Context extends DelegateToFileSystem {
    public Context(URI uri, Configuration hadoop) throws IOException, URISyntaxException {
      super(uri, new TroubledFiles(), hadoop, "troubled", false);
    }
  }

  public TroubledFiles() {
    super(
        new RawLocalFileSystem() {
          @Override
          public URI getUri() {
            return URI.create("troubled:///");
          }
        });
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short copies,
      long block,
      Progressable progress)
      throws IOException {
    hook.before("create " + path);
    return fs.create(path, overwrite, buffer, copies, block, progress);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    hook.before("delete " + path);
    return super.delete(path, recursive);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    hook.before("rename " + from);
    return !exists(to) && super.rename(from, to);
  }
}
