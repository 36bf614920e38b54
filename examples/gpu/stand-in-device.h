// The stand-in's one device: its memory, its streams, and what tests read and set.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <set>

#include "stand-in-kernels.h"

#define STATUSES(X)                                                                                              \
  X(INVALID_VALUE, 1) X(OUT_OF_MEMORY, 2) X(NOT_INITIALIZED, 3) X(INVALID_DEVICE, 101) X(INVALID_IMAGE, 200)     \
  X(INVALID_CONTEXT, 201) X(INVALID_HANDLE, 400) X(NOT_FOUND, 500) X(NOT_READY, 600) X(ILLEGAL_ADDRESS, 700)     \
  X(CONTEXT_IS_DESTROYED, 709) X(HOST_MEMORY_ALREADY_REGISTERED, 712) X(HOST_MEMORY_NOT_REGISTERED, 713)         \
  X(MISALIGNED_ADDRESS, 716)
#define AS_CONSTANT(name, number) name = number,
#define AS_NAME(name, number) {number, "CUDA_ERROR_" #name},

enum Status { SUCCESS, STATUSES(AS_CONSTANT) };

namespace {

// Ranges of addresses that do not overlap.
struct Ranges {
  std::map<const char*, i64> sizes;
  i64 bytes = 0;

  bool contains(const void* address, i64 length) const {
    auto start = static_cast<const char*>(address);
    auto next = sizes.upper_bound(start);
    return next != sizes.begin() && length <= std::prev(next)->second - (start - std::prev(next)->first);
  }

  bool overlaps(const char* start, i64 length) const {
    auto next = sizes.upper_bound(start);
    return contains(start, 1) || (next != sizes.end() && next->first - start < length);
  }

  void add(const char* start, i64 length) { bytes += sizes[start] = length; }
  void remove(const char* start) { bytes -= sizes.extract(start).mapped(); }
};

struct Work {
  std::function<void()> run;
  std::vector<Span> uses;
};

struct Stream {
  std::deque<Work> queued;
  size_t done = 0;

  size_t end() const { return done + queued.size(); }

  void runTo(size_t mark) {
    for (; done < mark; done++) {
      queued.front().run();
      queued.pop_front();
    }
  }
};

// A place in a stream. An event that was never recorded has none, and counts as complete.
struct Event {
  std::shared_ptr<Stream> stream;
  size_t mark = 0;

  bool complete() const { return !stream || stream->done >= mark; }

  void wait() const {
    if (stream) stream->runTo(mark);
  }
};

// Handles are numbers that are never used again, so a stale one is always noticed.
using Handle = size_t;

// Launches in a chain, either being built or ready to run.
struct Graph {
  std::vector<Work> launches;
  Handle last = 0;
  bool isInstance = false, hasRun = false;
};

struct Device {
  static constexpr int NEW_BYTE = 0xA5, FREED_BYTE = 0xDD;
  static constexpr i64 POISONED_BYTES = 256 << 20;

  bool initialized = false;
  int contextUsers = 0;
  Handle lastHandle = 0x100;
  std::shared_ptr<Stream> defaultStream = std::make_shared<Stream>();
  std::map<Handle, std::shared_ptr<Stream>> streams;
  // Also the destroyed streams that still have work.
  std::set<std::shared_ptr<Stream>> running = {defaultStream};
  std::map<Handle, Event> events;
  std::map<Handle, std::string> modules;
  std::map<Handle, Graph> graphs;
  // `shared` is the page-locked memory that the driver allocated, which kernels may read.
  Ranges allocated, locked, shared;
  std::deque<std::pair<char*, i64>> poisoned;
  i64 poisonedBytes = 0;

  std::map<std::string, i64> counts = {{"locks", 0},           {"allocations", 0}, {"host_to_device_bytes", 0},
                                       {"pageable_copies", 0}, {"launches", 0},    {"host_to_device_copies", 0},
                                       {"faults", 0},          {"graph_launches", 0}, {"device_to_host_bytes", 0}};
  std::map<std::string, i64> settings = {{"capacity", defaultCapacity()},  {"refuse_locks", 0},
                                         {"skip_default_stream_waits", 0}, {"skip_own_stream_waits", 0},
                                         {"skip_event_synchronize", 0},    {"corrupt_gathers", 0},
                                         {"corrupt_draws", 0}};

  static i64 defaultCapacity() {
    const char* bytes = getenv("GRAPHFLUX_STAND_IN_BYTES");
    return bytes && *bytes ? atoll(bytes) : 4LL << 30;
  }

  // For timing the host alone: after so many launches, which prove the first batches, copies and kernels do nothing.
  bool idles() const {
    const char* launches = getenv("GRAPHFLUX_STAND_IN_IDLES");
    return launches && counts.at("launches") > atoll(launches);
  }

  i64 freeBytes() const { return std::max(0LL, settings.at("capacity") - allocated.bytes); }

  std::shared_ptr<Stream> stream(Handle handle) const {
    return handle <= 1 ? defaultStream : streams.count(handle) ? streams.at(handle) : nullptr;
  }

  bool reaches(const Span& span) const {
    return allocated.contains(span.start, span.bytes) || shared.contains(span.start, span.bytes);
  }

  bool queuedWorkUses(const char* start, i64 bytes) const {
    for (const auto& stream : running) {
      for (const Work& work : stream->queued) {
        for (const Span& span : work.uses) {
          if (span.bytes && span.start >= start && span.start < start + bytes) return true;
        }
      }
    }
    return false;
  }

  char* allocate(i64 bytes) {
    char* start = static_cast<char*>(aligned_alloc(256, (bytes + 255) / 256 * 256));
    if (start) {
      memset(start, NEW_BYTE, bytes);
      allocated.add(start, bytes);
    }
    return start;
  }

  // The latest freed memory stays readable, so that a stale view shows wrong bytes and does not end the process.
  void release(char* start) {
    for (; poisonedBytes > POISONED_BYTES; poisoned.pop_front()) {
      poisonedBytes -= poisoned.front().second;
      free(poisoned.front().first);
    }
    i64 bytes = allocated.sizes.at(start);
    memset(start, FREED_BYTE, bytes);
    poisoned.emplace_back(start, bytes);
    poisonedBytes += bytes;
    allocated.remove(start);
  }

  Status fault(const char* function, const char* what, Status status) {
    counts["faults"]++;
    fprintf(stderr, "CUDA stand-in: %s: %s.\n", function, what);
    return status;
  }
};

}  // namespace
