package io.graphflux.files.internal.dgl;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Union;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Space;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A file of DGL's {@code save_graphs}: one graph, or a list if it has several or any labels. */
public final class DglFile implements Format {
  @Override
  public String name() {
    return "a DGL .bin file";
  }

  @Override
  public boolean recognises(Path source) {
    if (!Files.isRegularFile(source)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(source)) {
      byte[] start = Arrays.copyOf(in.readNBytes(Long.BYTES), Long.BYTES);
      return ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN).getLong() == DglLayout.FILE;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void read(Path source, ImportJob job) {
    try (FileChannel channel = FileChannel.open(source)) {
      read(new DglInput(channel, job.scratch()), source, job);
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("read", source, e);
    } catch (IllegalArgumentException e) {
      throw new GraphFluxException(
          source
              + ": "
              + Messages.clause(e)
              + ". Copy it again, or save it anew with dgl.save_graphs.",
          e);
    }
  }

  private static void read(DglInput in, Path file, ImportJob job) {
    int count = readHeader(in);
    long first = in.int64();
    Map<String, Column> labels = in.columns();
    labels.keySet().forEach(name -> Names.check("label", name));
    in.require(first == in.position(), "the first graph is not where it should be");
    Space space = new Slabs(job.scratch());
    DglGraphReader reader = new DglGraphReader(in, file, job, space);
    if (count == 1 && labels.isEmpty()) {
      reader.readInto(job.builder());
    } else {
      List<Graph> graphs =
          in.repeat(
              count,
              () -> {
                job.progress(
                    "reading " + file.getFileName(),
                    in.position() / (double) (in.position() + in.remaining()));
                return reader.readInto(new GraphBuilder(job.scratch().lifetime(), space)).build();
              });
      Members list = Union.join(graphs, job.builder(), job.scratch());
      job.list(new Members(list.columns(), labels, list.splits(), list.ptr(), list.present()));
    }
    long indexBytes = Long.BYTES * (count + 1L);
    in.expect(indexBytes, "the index of graphs");
    in.skip(indexBytes);
    in.expect(indexBytes, "the end of the index");
    in.require(in.remaining() == 0, "it goes on after its end");
  }

  /** Gives the number of graphs. */
  private static int readHeader(DglInput in) {
    in.skip(Long.BYTES);
    long version = in.int64();
    if (version != DglLayout.VERSION) {
      throw new IllegalArgumentException(
          "it has version " + version + " of DGL's format, and only version 2 can be read");
    }
    in.expect(DglLayout.TYPED_KIND, "the kind of graph");
    int count = in.count();
    if (count == 0) {
      throw new IllegalArgumentException("it holds no graph");
    }
    in.skip(DglLayout.HEADER_BYTES - in.position());
    return count;
  }
}
