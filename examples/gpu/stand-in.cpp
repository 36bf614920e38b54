// A stand-in for the CUDA driver, whose device memory is the host's. stand-in.sh builds it. It says nothing of speed.
//
// It is strict where a GPU forgives by luck:
//  - Work stays in its stream until somebody waits for it, so a missing wait reads stale bytes.
//  - New device memory is rubbish, freed memory is poisoned, and a kernel's threads run in a shuffled order.
//  - A fault fails its call, is counted, and prints a line: no current context, a stale handle, an address that is
//    misaligned or outside an allocation, and freeing or unlocking memory that queued work uses.
// Stream 0, or 1, is the legacy default stream. All others are non-blocking.
#include <sys/mman.h>

#include <mutex>

#include "stand-in-device.h"

// Never destroyed, since other threads may still call while the process exits.
static std::mutex& mutex = *new std::mutex;
static Device& device = *new Device;
static thread_local std::vector<void*> contexts;
// Freeing and unlocking count too, since a real driver waits for the device there.
static thread_local i64 hostWaits;

#define API extern "C" int
#define REQUIRE(condition, what, status) \
  if (!(condition)) return device.fault(__func__, what, status)
#define IN_DRIVER             \
  std::lock_guard held(mutex); \
  REQUIRE(device.initialized, "cuInit was not called", NOT_INITIALIZED)
#define IN_CONTEXT                                                                \
  IN_DRIVER;                                                                      \
  REQUIRE(!contexts.empty(), "the thread has no current context", INVALID_CONTEXT); \
  REQUIRE(device.contextUsers, "the context was released", CONTEXT_IS_DESTROYED)
#define FIND_STREAM(handle)           \
  auto stream = device.stream(handle); \
  REQUIRE(stream, "no such stream", INVALID_HANDLE)
#define FIND_EVENT(handle)                                              \
  REQUIRE(device.events.count(handle), "no such event", INVALID_HANDLE); \
  Event& event = device.events[handle]

template <class Value> static Status give(Value* into, Value value) {
  *into = value;
  return SUCCESS;
}

static Status waitFor(Stream& stream) {
  hostWaits++;
  stream.runTo(stream.end());
  return SUCCESS;
}

// ---- For tests

// A count or a setting, or -1 for an unknown name. host_waits is that of the calling thread.
extern "C" i64 graphflux_stand_in_get(const char* name) {
  std::lock_guard held(mutex);
  std::map<std::string, i64> all = {{"device_bytes", device.allocated.bytes}, {"locked_bytes", device.locked.bytes},
                                    {"events", device.events.size()},         {"streams", device.streams.size()},
                                    {"shared_bytes", device.shared.bytes},    {"graphs", device.graphs.size()},
                                    {"host_waits", hostWaits}};
  all.insert(device.counts.begin(), device.counts.end());
  all.insert(device.settings.begin(), device.settings.end());
  return all.count(name) ? all[name] : -1;
}

API graphflux_stand_in_set(const char* name, i64 value) {
  std::lock_guard held(mutex);
  return device.settings.count(name) ? give(&device.settings[name], value) : INVALID_VALUE;
}

// ---- The device and its context

API cuInit(unsigned flags) {
  std::lock_guard held(mutex);
  return flags ? INVALID_VALUE : give(&device.initialized, true);
}

API cuDriverGetVersion(int* version) { return give(version, 12080); }

API cuGetErrorName(int status, const char** name) {
  static const std::map<int, const char*> names = {{SUCCESS, "CUDA_SUCCESS"}, STATUSES(AS_NAME)};
  *name = names.count(status) ? names.at(status) : nullptr;
  return *name ? SUCCESS : INVALID_VALUE;
}

API cuDeviceGetCount(int* count) {
  IN_DRIVER;
  return give(count, 1);
}

API cuDeviceGet(int* found, int ordinal) {
  IN_DRIVER;
  return ordinal ? INVALID_DEVICE : give(found, 0);
}

API cuDeviceGetName(char* name, int length, int ordinal) {
  IN_DRIVER;
  if (ordinal) return INVALID_DEVICE;
  snprintf(name, length, "GraphFlux stand-in");
  return SUCCESS;
}

API cuDevicePrimaryCtxRetain(void** context, int ordinal) {
  IN_DRIVER;
  if (ordinal) return INVALID_DEVICE;
  device.contextUsers++;
  return give<void*>(context, &device);
}

API cuDevicePrimaryCtxRelease_v2(int ordinal) {
  IN_DRIVER;
  if (ordinal) return INVALID_DEVICE;
  REQUIRE(device.contextUsers, "the context is not retained", INVALID_CONTEXT);
  device.contextUsers--;
  return SUCCESS;
}

API cuCtxPushCurrent_v2(void* context) {
  IN_DRIVER;
  REQUIRE(context == &device, "no such context", INVALID_CONTEXT);
  contexts.push_back(context);
  return SUCCESS;
}

API cuCtxPopCurrent_v2(void** context) {
  IN_DRIVER;
  REQUIRE(!contexts.empty(), "the thread has no current context", INVALID_CONTEXT);
  if (context) *context = contexts.back();
  contexts.pop_back();
  return SUCCESS;
}

API cuCtxSetCurrent(void* context) {
  IN_DRIVER;
  REQUIRE(!context || context == &device, "no such context", INVALID_CONTEXT);
  if (!contexts.empty()) contexts.pop_back();
  if (context) contexts.push_back(context);
  return SUCCESS;
}

API cuCtxSynchronize() {
  IN_CONTEXT;
  hostWaits++;
  for (const auto& stream : device.running) stream->runTo(stream->end());
  return SUCCESS;
}

// ---- Memory

API cuMemGetInfo_v2(i64* free, i64* total) {
  IN_CONTEXT;
  *total = device.settings["capacity"];
  return give(free, device.freeBytes());
}

API cuMemAlloc_v2(char** start, i64 bytes) {
  IN_CONTEXT;
  if (bytes <= 0) return INVALID_VALUE;
  char* allocated = bytes <= device.freeBytes() ? device.allocate(bytes) : nullptr;
  if (!allocated) return OUT_OF_MEMORY;
  device.counts["allocations"]++;
  return give(start, allocated);
}

API cuMemFree_v2(char* start) {
  IN_CONTEXT;
  REQUIRE(device.allocated.sizes.count(start), "the address starts no allocation", INVALID_VALUE);
  REQUIRE(!device.queuedWorkUses(start, device.allocated.sizes[start]), "queued work uses the memory", ILLEGAL_ADDRESS);
  hostWaits++;
  device.release(start);
  return SUCCESS;
}

API cuMemHostRegister_v2(char* start, i64 bytes, unsigned) {
  IN_CONTEXT;
  device.counts["locks"]++;
  if (!start || bytes <= 0) return INVALID_VALUE;
  if (device.settings["refuse_locks"]) return OUT_OF_MEMORY;
  if (device.locked.overlaps(start, bytes)) return HOST_MEMORY_ALREADY_REGISTERED;
  device.locked.add(start, bytes);
  return SUCCESS;
}

API cuMemHostUnregister(char* start) {
  IN_CONTEXT;
  REQUIRE(device.locked.sizes.count(start), "the address starts no page-locked range", HOST_MEMORY_NOT_REGISTERED);
  REQUIRE(!device.queuedWorkUses(start, device.locked.sizes[start]), "queued work uses the memory", ILLEGAL_ADDRESS);
  hostWaits++;
  device.locked.remove(start);
  return SUCCESS;
}

// Its pages take no memory until they are written.
API cuMemHostAlloc(char** start, i64 bytes, unsigned) {
  IN_CONTEXT;
  if (bytes <= 0) return INVALID_VALUE;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return OUT_OF_MEMORY;
  device.shared.add(static_cast<char*>(pages), bytes);
  return give(start, static_cast<char*>(pages));
}

API cuMemFreeHost(char* start) {
  IN_CONTEXT;
  REQUIRE(device.shared.sizes.count(start), "the address starts no allocation", INVALID_VALUE);
  REQUIRE(!device.queuedWorkUses(start, device.shared.sizes[start]), "queued work uses the memory", ILLEGAL_ADDRESS);
  hostWaits++;
  munmap(start, device.shared.sizes[start]);
  device.shared.remove(start);
  return SUCCESS;
}

// ---- Copies

enum Direction { TO_DEVICE, TO_HOST };

static Status copy(const char* function, Direction direction, char* to, char* from, i64 bytes, Handle handle, bool blocking) {
  auto stream = device.stream(handle);
  if (!stream) return device.fault(function, "no such stream", INVALID_HANDLE);
  if (!bytes) return SUCCESS;
  char* host = direction == TO_DEVICE ? from : to;
  bool pageable = !device.locked.contains(host, 1);
  if (bytes < 0 || !host || !device.allocated.contains(direction == TO_DEVICE ? to : from, bytes)) {
    return device.fault(function, "the copy lies outside an allocation", INVALID_VALUE);
  }
  if (!pageable && !device.locked.contains(host, bytes)) {
    return device.fault(function, "the copy runs past the end of a page-locked range", INVALID_VALUE);
  }
  device.counts["pageable_copies"] += pageable && !blocking;
  device.counts["host_to_device_copies"] += direction == TO_DEVICE;
  device.counts[direction == TO_DEVICE ? "host_to_device_bytes" : "device_to_host_bytes"] += bytes;
  if (pageable && direction == TO_DEVICE) {
    // A real driver returns once it has staged the bytes. Even a blocking copy may not have reached the device by then.
    if (blocking) waitFor(*stream);
    stream->queued.push_back({[to, staged = std::string(from, bytes)] { staged.copy(to, staged.size()); }, {{to, bytes}}});
    return SUCCESS;
  }
  bool idle = device.idles() && !pageable;
  stream->queued.push_back({[=] { memcpy(to, from, idle ? 0 : bytes); }, {{to, bytes}, {from, bytes}}});
  return blocking || pageable ? waitFor(*stream) : SUCCESS;
}

API cuMemcpyHtoD_v2(char* to, char* from, i64 bytes) {
  IN_CONTEXT;
  return copy(__func__, TO_DEVICE, to, from, bytes, 0, true);
}

API cuMemcpyDtoH_v2(char* to, char* from, i64 bytes) {
  IN_CONTEXT;
  return copy(__func__, TO_HOST, to, from, bytes, 0, true);
}

API cuMemcpyHtoDAsync_v2(char* to, char* from, i64 bytes, Handle stream) {
  IN_CONTEXT;
  return copy(__func__, TO_DEVICE, to, from, bytes, stream, false);
}

API cuMemcpyDtoHAsync_v2(char* to, char* from, i64 bytes, Handle stream) {
  IN_CONTEXT;
  return copy(__func__, TO_HOST, to, from, bytes, stream, false);
}

// The addresses tell the direction.
API cuMemcpyAsync(char* to, char* from, i64 bytes, Handle handle) {
  IN_CONTEXT;
  FIND_STREAM(handle);
  if (device.shared.contains(to, bytes)) {
    waitFor(*stream);
    memcpy(to, from, bytes);
    return SUCCESS;
  }
  if (!device.allocated.contains(from, 1)) return copy(__func__, TO_DEVICE, to, from, bytes, handle, false);
  if (!device.allocated.contains(to, 1)) return copy(__func__, TO_HOST, to, from, bytes, handle, false);
  REQUIRE(device.reaches({from, bytes}) && device.reaches({to, bytes}), "the copy lies outside an allocation", INVALID_VALUE);
  stream->queued.push_back({[=] { memcpy(to, from, bytes); }, {{to, bytes}, {from, bytes}}});
  return SUCCESS;
}

// ---- Streams and events

API cuStreamCreate(Handle* handle, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == 1, "only CU_STREAM_NON_BLOCKING is supported", INVALID_VALUE);
  *handle = ++device.lastHandle;
  device.running.insert(device.streams[*handle] = std::make_shared<Stream>());
  return SUCCESS;
}

API cuStreamDestroy_v2(Handle handle) {
  IN_CONTEXT;
  REQUIRE(device.streams.count(handle), "no such stream", INVALID_HANDLE);
  if (device.streams[handle]->queued.empty()) device.running.erase(device.streams[handle]);
  device.streams.erase(handle);
  return SUCCESS;
}

API cuStreamSynchronize(Handle handle) {
  IN_CONTEXT;
  FIND_STREAM(handle);
  return waitFor(*stream);
}

API cuStreamWaitEvent(Handle streamHandle, Handle eventHandle, unsigned) {
  IN_CONTEXT;
  FIND_STREAM(streamHandle);
  FIND_EVENT(eventHandle);
  if (!device.settings[stream == device.defaultStream ? "skip_default_stream_waits" : "skip_own_stream_waits"]) {
    stream->queued.push_back({[asItIsNow = event] { asItIsNow.wait(); }, {}});
  }
  return SUCCESS;
}

API cuEventCreate(Handle* handle, unsigned) {
  IN_CONTEXT;
  device.events[*handle = ++device.lastHandle] = {};
  return SUCCESS;
}

API cuEventDestroy_v2(Handle handle) {
  IN_CONTEXT;
  REQUIRE(device.events.erase(handle), "no such event", INVALID_HANDLE);
  return SUCCESS;
}

API cuEventRecord(Handle eventHandle, Handle streamHandle) {
  IN_CONTEXT;
  FIND_STREAM(streamHandle);
  FIND_EVENT(eventHandle);
  return give(&event, {stream, stream->end()});
}

API cuEventQuery(Handle handle) {
  IN_CONTEXT;
  FIND_EVENT(handle);
  return event.complete() ? SUCCESS : NOT_READY;
}

API cuEventSynchronize(Handle handle) {
  IN_CONTEXT;
  FIND_EVENT(handle);
  hostWaits++;
  if (!device.settings["skip_event_synchronize"]) event.wait();
  return SUCCESS;
}

// ---- Kernels

API cuModuleLoadData(Handle* module, const char* ptx) {
  IN_CONTEXT;
  REQUIRE(strstr(ptx, ".version"), "the image is not PTX", INVALID_IMAGE);
  device.modules[*module = ++device.lastHandle] = ptx;
  return SUCCESS;
}

API cuModuleUnload(Handle module) {
  IN_CONTEXT;
  REQUIRE(device.modules.erase(module), "no such module", INVALID_HANDLE);
  return SUCCESS;
}

API cuModuleGetFunction(Kernel* kernel, Handle module, const char* name) {
  IN_CONTEXT;
  REQUIRE(device.modules.count(module), "no such module", INVALID_HANDLE);
  bool inModule = device.modules[module].find(".entry " + std::string(name) + "(") != std::string::npos;
  return inModule && KERNELS.count(name) ? give(kernel, KERNELS.at(name)) : NOT_FOUND;
}

// The driver's CUDA_KERNEL_NODE_PARAMS_v2.
struct KernelCall {
  Kernel kernel;
  unsigned blocks, blocksY, blocksZ, threads, threadsY, threadsZ, sharedBytes;
  void **arguments, **extra;
  void *otherKernel = nullptr, *context = nullptr;
};

static Status prepareLaunch(const KernelCall& call, Work* work) {
  auto [kernel, blocks, blocksY, blocksZ, threads, threadsY, threadsZ, sharedBytes, arguments, extra, other, context] = call;
  REQUIRE(kernel && !other && !context && !device.modules.empty(), "no such kernel", INVALID_HANDLE);
  REQUIRE(blocks && blocks < 1u << 31 && threads && threads <= 1024, "the grid is empty or too large", INVALID_VALUE);
  REQUIRE(blocksY * blocksZ * threadsY * threadsZ == 1 && !sharedBytes && arguments && !extra,
          "only a grid of one dimension, with plain arguments and no shared memory, is supported", INVALID_VALUE);
  Launch launch = kernel(arguments);
  REQUIRE(launch.wordsFitRows, "the word is not 16, 4, 2 or 1 bytes, or does not divide the row", INVALID_VALUE);
  for (const Span& span : launch.uses) {
    if (!span.bytes) continue;
    REQUIRE(device.reaches(span), "an argument lies outside an allocation", ILLEGAL_ADDRESS);
    REQUIRE(reinterpret_cast<size_t>(span.start) % span.alignment == 0, "an argument is misaligned", MISALIGNED_ADDRESS);
  }
  char* corrupted = device.settings["corrupt_gathers"] ? launch.gathered : device.settings["corrupt_draws"] ? launch.drawn : nullptr;
  auto run = [=] {
    runGrid(launch, call.blocks, call.threads);
    if (corrupted) *corrupted ^= 1;
  };
  return give(work, {run, launch.uses});
}

API cuLaunchKernel(Kernel kernel, unsigned blocks, unsigned blocksY, unsigned blocksZ, unsigned threads, unsigned threadsY,
                   unsigned threadsZ, unsigned sharedBytes, Handle handle, void** arguments, void** extra) {
  IN_CONTEXT;
  FIND_STREAM(handle);
  Work work;
  device.counts["launches"]++;
  KernelCall call = {kernel, blocks, blocksY, blocksZ, threads, threadsY, threadsZ, sharedBytes, arguments, extra};
  if (Status failure = prepareLaunch(call, &work)) return failure;
  if (!device.idles()) stream->queued.push_back(work);
  return SUCCESS;
}

// ---- Graphs

#define FIND_GRAPH(handle, instance)                                                                              \
  REQUIRE(device.graphs.count(handle) && device.graphs[handle].isInstance == instance, "no such graph", INVALID_HANDLE); \
  [[maybe_unused]] Graph& graph = device.graphs[handle]

API cuGraphCreate(Handle* handle, unsigned) {
  IN_CONTEXT;
  device.graphs[*handle = ++device.lastHandle] = {};
  return SUCCESS;
}

API cuGraphAddKernelNode_v2(Handle* node, Handle handle, const Handle* after, i64 afterCount, const KernelCall* call) {
  IN_CONTEXT;
  FIND_GRAPH(handle, false);
  REQUIRE(graph.last ? afterCount == 1 && *after == graph.last : !afterCount, "only a chain is supported", INVALID_VALUE);
  Work work;
  if (Status failure = prepareLaunch(*call, &work)) return failure;
  graph.launches.push_back(work);
  return give(node, graph.last = ++device.lastHandle);
}

API cuGraphInstantiateWithFlags(Handle* instance, Handle handle, u64 flags) {
  IN_CONTEXT;
  FIND_GRAPH(handle, false);
  if (flags) return INVALID_VALUE;
  device.graphs[*instance = ++device.lastHandle] = {graph.launches, 0, true};
  return SUCCESS;
}

API cuGraphLaunch(Handle instance, Handle handle) {
  IN_CONTEXT;
  FIND_GRAPH(instance, true);
  FIND_STREAM(handle);
  for (const Work& work : graph.launches) {
    for (const Span& span : work.uses) REQUIRE(!span.bytes || device.reaches(span), "its memory was freed", ILLEGAL_ADDRESS);
  }
  device.counts["graph_launches"]++;
  // An idle graph leaves the counts of its last run.
  if (std::exchange(graph.hasRun, true) && device.idles()) return SUCCESS;
  stream->queued.insert(stream->queued.end(), graph.launches.begin(), graph.launches.end());
  return SUCCESS;
}

API cuGraphDestroy(Handle handle) {
  IN_CONTEXT;
  FIND_GRAPH(handle, false);
  device.graphs.erase(handle);
  return SUCCESS;
}

API cuGraphExecDestroy(Handle instance) {
  IN_CONTEXT;
  FIND_GRAPH(instance, true);
  device.graphs.erase(instance);
  return SUCCESS;
}
