package io.graphflux.files.internal.archive;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.text.TextBytes;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.io.IOUtils;

/** Unpacks a zip archive into a job's scratch space, within limits. */
public final class ZipArchive {
  private static final int MOST_ENTRIES = 10_000;
  private static final int DEEPEST = 16;
  private static final long ALWAYS_ALLOWED = 1L << 30;
  private static final int HIGHEST_RATIO = 200;

  private final Path archive;
  private final ZipFile zip;
  private final Path root;

  private ZipArchive(Path archive, ZipFile zip, Path root) {
    this.archive = archive;
    this.zip = zip;
    this.root = root;
  }

  /** Whether a file starts as a zip archive does, or as an empty one. It never throws. */
  public static boolean recognises(Path path) {
    return TextBytes.start(path).matches("(?s)PK(\\x03\\x04|\\x05\\x06).*");
  }

  /**
   * Gives a folder with the archive's name and files, less hidden ones, that lasts as long as the
   * job's scratch space.
   */
  public static Path unpack(Path archive, ImportJob job) {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      String name = Folders.nameOf(archive).replaceFirst("(?i)(?<=[^.])\\.zip$", "");
      Path root = job.scratch().newFolder(name, archive);
      new ZipArchive(archive, zip, root).unpackAll(job);
      return root;
    } catch (IOException | IllegalArgumentException e) {
      throw new GraphFluxException(
          "Cannot unpack "
              + archive
              + ": "
              + Messages.printable(Messages.clause(e))
              + ". Copy it again, or unpack it yourself and import that.",
          e);
    }
  }

  private void unpackAll(ImportJob job) throws IOException {
    if (zip.size() > MOST_ENTRIES) {
      throw refusal("it has more than " + Messages.count(MOST_ENTRIES) + " entries");
    }
    List<? extends ZipEntry> files =
        zip.stream().filter(entry -> !entry.isDirectory() && !isLitter(entry)).toList();
    long limit = Math.max(ALWAYS_ALLOWED, HIGHEST_RATIO * Files.size(archive));
    long total = 0;
    for (ZipEntry entry : files) {
      if (entry.getSize() < 0 || entry.getSize() > limit - total) {
        throw refusal("it unpacks to more than " + Messages.bytes(limit));
      }
      total += entry.getSize();
    }
    if (total > Files.getFileStore(root).getUsableSpace()) {
      throw refusal("it unpacks to " + Messages.bytes(total) + ", which the store's disk lacks");
    }
    long done = 0;
    for (ZipEntry entry : files) {
      job.progress("unpacking " + archive, (double) done / Math.max(1, total));
      write(entry);
      done += entry.getSize();
    }
  }

  private boolean isLitter(ZipEntry entry) {
    return partsOf(entry).stream().anyMatch(part -> part.matches("__MACOSX|\\..*"))
        || entry.getName().endsWith("\\");
  }

  /** The folders and name of an entry. Some of Windows' tools part them by backslashes. */
  private List<String> partsOf(ZipEntry entry) {
    String name = entry.getName();
    List<String> parts =
        Arrays.stream(name.split("[/\\\\]")).filter(part -> !part.matches("\\.?")).toList();
    if (name.matches("(?s)([/\\\\]|[A-Za-z]:|.*\\p{Cc}).*") || parts.contains("..")) {
      throw refusal("the entry " + Messages.quote(name) + " is not a path inside it");
    }
    if (parts.size() > DEEPEST) {
      throw refusal("the entry " + Messages.quote(name) + " is more than " + DEEPEST + " deep");
    }
    return parts;
  }

  /** No more is written than the entry declares, and a link becomes a plain file. */
  private void write(ZipEntry entry) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
        OutputStream out = create(entry)) {
      if (IOUtils.copyLarge(in, out, 0, entry.getSize()) < entry.getSize()
          || in.read() >= 0
          || in.getChecksum().getValue() != entry.getCrc()) {
        throw new ZipException(entry.getName() + " does not have its declared size and checksum");
      }
    }
  }

  private OutputStream create(ZipEntry entry) throws IOException {
    try {
      Path file = Folders.inside(root, String.join("/", partsOf(entry)), archive);
      Files.createDirectories(requireNonNull(file.getParent()));
      return Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw refusal("the name of the entry " + Messages.quote(entry.getName()) + " is used twice");
    }
  }

  private GraphFluxException refusal(String cause) {
    return new GraphFluxException(
        archive + " is not unpacked: " + cause + ". If you trust it, unpack it and import that.");
  }
}
