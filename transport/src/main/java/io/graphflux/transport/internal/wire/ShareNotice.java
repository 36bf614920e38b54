package io.graphflux.transport.internal.wire;

import io.graphflux.internal.Json;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Segment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A worker's answer when the sample lies in shared memory.
 *
 * @param length the record batch's bytes, which follow the segment's header
 * @param ticket lets its bearer hand the segment back, once, to be filled again
 */
public record ShareNotice(
    String segment,
    @Json.Count(Integer.MAX_VALUE) long pid,
    @Json.Count int fd,
    @Json.Count(Region.LARGEST) long capacity,
    @Json.Count(Region.LARGEST) long length,
    String ticket) {
  /** The request header by which a client asks for it: a ticket, or {@link #NEW}. */
  public static final String HEADER = "GraphFlux-Share";

  public static final String NEW = "new";

  private static final Pattern SECRET = Pattern.compile("[0-9a-f]{32}");

  public static ShareNotice read(Json json) {
    ShareNotice notice = json.as(ShareNotice.class);
    if (!SECRET.matcher(notice.segment).matches()
        || !SECRET.matcher(notice.ticket).matches()
        || notice.length > notice.capacity - Segment.HEADER_BYTES) {
      throw new IllegalArgumentException("its notice names no segment that holds the sample");
    }
    return notice;
  }

  /** Whether an address is one of this machine's, as far as this process can tell. */
  public static boolean canReach(@Nullable InetAddress peer) {
    try {
      return Segment.isSupported()
          && peer != null
          && (peer.isLoopbackAddress() || NetworkInterface.getByInetAddress(peer) != null);
    } catch (IOException e) {
      return false;
    }
  }

  public String toJson() {
    return Json.write(this).toString();
  }
}
