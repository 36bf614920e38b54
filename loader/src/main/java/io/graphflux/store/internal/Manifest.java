package io.graphflux.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Crc32c;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * A store's {@code graph.json}, once it is known to be undamaged. Its last key is a checksum of all
 * bytes before that key's value. A manifest of an older format has none, and so may have no key
 * that its format lacks: a damaged one cannot pass for an older one.
 */
public final class Manifest {
  static final String LIVE = "live";
  static final String FILES = "files";

  private static final String NAME = "graphflux-store";
  private static final String FORMAT = "format";
  private static final String FORMAT_VERSION = "format_version";
  private static final int VERSION = 5;
  private static final int OLDER_LIVE = 3;
  private static final int OLDER_SHARDED = 4;
  private static final long LARGEST = 256 << 20;

  private static final String BEFORE_CHECKSUM = ",\n  \"crc32c\" : \"";
  private static final String AFTER_CHECKSUM = "\"\n}\n";
  private static final int FROM_CHECKSUM = 2 * Integer.BYTES + AFTER_CHECKSUM.length();

  private final Json json;
  private final long version;

  private Manifest(Json json, long version) {
    this.json = json;
    this.version = version;
  }

  /** Throws {@link GraphFluxException} if the store has none, or it is damaged or too new. */
  public static Manifest read(Path store) {
    return parse(store, bytesOf(store));
  }

  /** Likewise for the bytes of a store that lies anywhere, and that errors call {@code store}. */
  public static Manifest parse(Object store, byte[] bytes) {
    try {
      boolean hasChecksum = checkChecksum(bytes);
      Json json = Json.parse(bytes);
      long version = formatVersion(store, json);
      if (hasChecksum != (version == VERSION)) {
        throw new IllegalArgumentException("its checksum is missing");
      }
      if (!hasChecksum) {
        checkOlderKeys(json, version);
      }
      return new Manifest(json, version);
    } catch (IllegalArgumentException e) {
      throw damaged(store, e);
    }
  }

  /** The error for a manifest that is wrong in some way. */
  public static DamagedException damaged(Object store, IllegalArgumentException cause) {
    return StoreReader.damaged(store + "/" + StoreFormat.MANIFEST, Messages.reason(cause), cause);
  }

  /** The start of a manifest, for the caller to add to. */
  public static ObjectNode newTree() {
    return Json.newObject().put(FORMAT, NAME).put(FORMAT_VERSION, VERSION);
  }

  /** A manifest as it is stored, unless it is too large to be read again. */
  public static byte[] toBytes(ObjectNode tree) {
    String text = tree.toPrettyString();
    byte[] head =
        (text.substring(0, text.length() - 1).stripTrailing() + BEFORE_CHECKSUM).getBytes(UTF_8);
    if (head.length + FROM_CHECKSUM > LARGEST) {
      throw new GraphFluxException(
          "The graph's names and classes take more than "
              + Messages.bytes(LARGEST)
              + ". Store them as a text column.");
    }
    return ByteBuffer.allocate(head.length + FROM_CHECKSUM)
        .put(head)
        .put(ending(head, head.length).getBytes(UTF_8))
        .array();
  }

  public Json json() {
    return json;
  }

  public boolean isLive() {
    return json.get(LIVE).isPresent();
  }

  public boolean isSharded() {
    return json.get("shards").isPresent();
  }

  /** Whether its files have no checksums of their own, but only the hashes of their values. */
  public boolean isOlder() {
    return version < VERSION;
  }

  /** The data files, the log and the shards that it names. */
  public Set<String> entries() {
    Set<String> names = new HashSet<>();
    addEntries(json.node(), names);
    return names;
  }

  private static void addEntries(JsonNode node, Set<String> names) {
    if (node.isTextual() && StoreFormat.isEntry(node.textValue())) {
      names.add(node.textValue());
    }
    node.forEach(child -> addEntries(child, names));
  }

  static void checkExists(Path store) {
    if (!Files.exists(store.resolve(StoreFormat.MANIFEST))) {
      String cause =
          !Files.exists(store)
              ? "it does not exist"
              : Files.isDirectory(store) ? "it has no " + StoreFormat.MANIFEST : "it is a file";
      throw new GraphFluxException(
          "There is no store at " + store + ": " + cause + ". Make one with graphflux import.");
    }
  }

  /** What changes when a store's manifest is replaced. It costs one system call. */
  public static List<Object> stampOf(Path store) {
    Path file = store.resolve(StoreFormat.MANIFEST);
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return Arrays.asList(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size());
    } catch (IOException e) {
      checkExists(store);
      throw Messages.cannot("read", file, e);
    }
  }

  /** The manifest's bytes as they are, unchecked. */
  public static byte[] bytesOf(Path store) {
    checkExists(store);
    Path file = store.resolve(StoreFormat.MANIFEST);
    try {
      if (Files.size(file) > LARGEST) {
        throw StoreReader.damaged(file, "it is larger than " + Messages.bytes(LARGEST), null);
      }
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  /** Tells whether there is a checksum, and throws if it is wrong. */
  private static boolean checkChecksum(byte[] bytes) {
    int covered = bytes.length - FROM_CHECKSUM;
    int key = covered - BEFORE_CHECKSUM.length();
    if (key < 0 || !new String(bytes, key, covered - key, UTF_8).equals(BEFORE_CHECKSUM)) {
      return false;
    }
    if (!new String(bytes, covered, FROM_CHECKSUM, UTF_8).equals(ending(bytes, covered))) {
      throw new IllegalArgumentException("its checksum is wrong");
    }
    return true;
  }

  private static String ending(byte[] bytes, int covered) {
    return HexFormat.of().toHexDigits(Crc32c.of(bytes, 0, covered)) + AFTER_CHECKSUM;
  }

  private static long formatVersion(Object store, Json json) {
    if (!json.get(FORMAT).text().equals(NAME)) {
      throw new IllegalArgumentException("it is not a GraphFlux manifest");
    }
    long version = json.get(FORMAT_VERSION).int64();
    if (version > VERSION) {
      throw new GraphFluxException(
          "The store "
              + store
              + " has format version "
              + version
              + ", and this release reads up to "
              + VERSION
              + ". Upgrade GraphFlux.");
    }
    if (version < 1) {
      throw new IllegalArgumentException("there is no format version " + version);
    }
    return version;
  }

  private static void checkOlderKeys(Json json, long version) {
    List<String> keys = new ArrayList<>(List.of(FORMAT, FORMAT_VERSION, "version"));
    keys.addAll(
        version == OLDER_SHARDED
            ? List.of("graph", "hashes", "out_edges", "shards")
            : List.of("node_types", "edge_types", version == OLDER_LIVE ? LIVE : "graph_list"));
    json.allowOnly(keys);
    if (version == OLDER_LIVE && !json.get(LIVE).isPresent()) {
      throw new IllegalArgumentException("it has the format of a live store, and names no log");
    }
  }
}
