package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** A folder on one of Hadoop's file systems, which a task can carry. */
record Place(Path path, SerializableConfiguration configuration) implements Serializable {
  /** With the session's own settings, such as credentials, as Spark's readers have them. */
  static Place of(String folder, SparkSession spark) {
    Configuration configuration = spark.sessionState().newHadoopConf();
    try {
      Path path = new Path(folder);
      return new Place(
          path.getFileSystem(configuration).makeQualified(path),
          new SerializableConfiguration(configuration));
    } catch (IOException | IllegalArgumentException e) {
      throw new GraphFluxException(
          "Cannot reach " + Messages.quote(folder) + ": " + Messages.clause(e) + ".", e);
    }
  }

  /** Without the {@code .crc} files that Hadoop keeps beside local ones. */
  FileSystem fileSystem() throws IOException {
    FileSystem files = path.getFileSystem(configuration.value());
    return files instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : files;
  }

  /** Renames, and makes an error of a refusal, which Hadoop only returns. */
  void move(Path from, Path to) throws IOException {
    if (!fileSystem().rename(from, to)) {
      throw new IOException("the file system refused to move " + from + " to " + to);
    }
  }

  Path resolve(String name) {
    return new Path(path, name);
  }

  Place child(String name) {
    return new Place(resolve(name), configuration);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
