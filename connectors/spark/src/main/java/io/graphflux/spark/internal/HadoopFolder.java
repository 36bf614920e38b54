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
import scala.jdk.javaapi.CollectionConverters;

/** A folder on one of Hadoop's file systems, with the settings that a task needs to open it. */
record HadoopFolder(Path path, SerializableConfiguration configuration) implements Serializable {
  /** With the session's own settings, such as credentials, as Spark's readers have them. */
  static HadoopFolder of(String folder, SparkSession spark) {
    Configuration configuration = new Configuration(spark.sparkContext().hadoopConfiguration());
    CollectionConverters.asJava(spark.conf().getAll()).forEach(configuration::set);
    try {
      Path path = new Path(folder);
      return new HadoopFolder(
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

  /** Renames a file, and throws where Hadoop would only return false. */
  void move(Path from, Path to) throws IOException {
    if (!fileSystem().rename(from, to)) {
      throw new IOException("the file system refused to move " + from + " to " + to);
    }
  }

  Path resolve(String name) {
    return new Path(path, name);
  }

  HadoopFolder child(String name) {
    return new HadoopFolder(resolve(name), configuration);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
