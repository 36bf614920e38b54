package io.graphflux.memory.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.LoggerFactory;

/**
 * A shared-memory segment between two processes of one user, on Linux. It is a {@code memfd}:
 * others reach it only through its maker's {@code /proc}, which the kernel opens to that user
 * alone, and it is freed with the last process that maps it. Its size is sealed, so no reader can
 * lose a page.
 *
 * <pre>
 * | name: 32 hexadecimal digits | 32 zeros | contents ...
 * </pre>
 */
public final class Segment implements Memory {
  public static final int HEADER_BYTES = 64;

  private static final String PREFIX = "graphflux-";
  private static final int MFD_CLOEXEC_ALLOW_SEALING = 0x1 | 0x2;
  private static final int F_ADD_SEALS = 1033;
  private static final int F_SEAL_SEAL_SHRINK_GROW = 0x1 | 0x2 | 0x4;
  private static final int NONE = -1;

  private final String name;
  private final int descriptor;
  private final Arena mapping = new Arena();
  private final Region whole;
  private final PageLocks pageLocks;

  private Segment(String name, Path file, long capacity, int descriptor) throws IOException {
    this.name = name;
    this.descriptor = descriptor;
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      if (channel.size() != capacity) {
        throw new IOException("the segment has another size");
      }
      whole = mapping.map(channel, FileChannel.MapMode.READ_WRITE, 0, capacity).ofFile(false);
    }
    pageLocks = new PageLocks(whole);
  }

  public static boolean isSupported() {
    return "Linux".equals(System.getProperty("os.name"));
  }

  /**
   * Makes a segment of so many bytes in all, under a name that nobody can guess.
   *
   * @throws IOException if the system has too little memory to share, or none
   */
  public static Segment create(String name, long capacity) throws IOException {
    int descriptor = call("memfd_create", PREFIX + name, MFD_CLOEXEC_ALLOW_SEALING);
    try {
      // Takes the pages now, where a shortage is an error and not a signal.
      call("fallocate", descriptor, 0, 0L, capacity);
      call("fcntl", descriptor, F_ADD_SEALS, F_SEAL_SEAL_SHRINK_GROW);
      Segment segment = new Segment(name, link("self", descriptor), capacity, descriptor);
      segment.whole.put(0, name.getBytes(UTF_8));
      return segment;
    } catch (IOException | RuntimeException e) {
      call("close", descriptor);
      throw new IOException("the segment cannot be made", e);
    }
  }

  /**
   * Maps another process's segment, and nothing else that such numbers may mean here.
   *
   * @throws IOException if that process is another user's, or in another container
   */
  public static Segment open(String name, long process, int descriptor, long capacity)
      throws IOException {
    Path link = link(Long.toString(process), descriptor);
    if (!Files.readSymbolicLink(link).toString().equals("/memfd:" + PREFIX + name + " (deleted)")) {
      throw new IOException(link + " is not the segment");
    }
    Segment segment = new Segment(name, link, capacity, NONE);
    // The descriptor may have come to mean another segment since the link was read.
    if (!name.equals(new String(segment.whole.slice(0, name.length()).toByteArray(), UTF_8))) {
      segment.free();
      throw new IOException(link + " is another segment");
    }
    return segment;
  }

  public String name() {
    return name;
  }

  /** The number by which other processes open it, in the one that made it. */
  public int descriptor() {
    return descriptor;
  }

  /** All its bytes, the header's included. */
  public long capacity() {
    return whole.size();
  }

  @Override
  public Region region() {
    return whole.slice(HEADER_BYTES, whole.size() - HEADER_BYTES);
  }

  @Override
  public PageLocks pageLocks() {
    return pageLocks;
  }

  @Override
  public void free() {
    pageLocks.afterUnlocking(mapping::close);
    try {
      if (descriptor != NONE) {
        call("close", descriptor);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Segment.class).debug("A segment did not close", e);
    }
  }

  private static Path link(String process, int descriptor) {
    return Path.of("/proc", process, "fd", Integer.toString(descriptor));
  }

  private static int call(String function, Object... arguments) throws IOException {
    try {
      int result = NativeLibrary.getInstance("c").getFunction(function).invokeInt(arguments);
      if (result < 0) {
        throw new IOException(function + " failed with errno " + Native.getLastError());
      }
      return result;
    } catch (LinkageError e) {
      throw new IOException(function + " cannot be called", e);
    }
  }
}
