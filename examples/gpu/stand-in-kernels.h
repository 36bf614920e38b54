// Runs kernels.cu on the CPU, and says which memory each launch uses.
#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;

#define __global__ __attribute__((visibility("hidden")))
#define __device__ inline
#define __align__(bytes) alignas(bytes)
#define __popc __builtin_popcount

// One thread runs at a time.
static int atomicMin(int* cell, int value) { return std::exchange(*cell, std::min(*cell, value)); }
static int atomicCAS(int* cell, int expected, int value) { return std::exchange(*cell, *cell == expected ? value : *cell); }
static unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
static unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (__uint128_t)a * b >> 64; }

#include "kernels.cu"

// Memory that a copy or a kernel uses. Where its extent depends on the data, `bytes` is the least that it can be.
struct Span {
  const void* start;
  i64 bytes;
  i64 alignment = 1;
};

struct Launch {
  std::function<void()> thread;
  std::vector<Span> uses;
  i64 words;
  bool wordsFitRows = true;
  // The byte that the setting corrupt_gathers changes.
  char* gathered = nullptr;
  // The one that corrupt_draws changes.
  char* drawn = nullptr;
};

static bool fits(i64 wordBytes, i64 rowBytes) {
  return (wordBytes == 16 || wordBytes == 4 || wordBytes == 2 || wordBytes == 1) && rowBytes % wordBytes == 0;
}

// As on a GPU, the arguments are read at the launch and not when the kernel runs.
template <class... Argument> static std::tuple<Argument...> argumentsOf(void (*)(Argument...), void** values) {
  auto next = [&] { return *values++; };
  return {*static_cast<Argument*>(next())...};
}

static Launch launchGather(void** values) {
  auto arguments = argumentsOf(gatherRows, values);
  auto [nodeIds, count, presence, nodeCount, table, rowBytes, wordBytes, into] = arguments;
  i64 tableRows = presence ? table != nullptr : nodeCount;
  return {[=] { std::apply(gatherRows, arguments); },
          {{nodeIds, 4 * count, 4},
           {presence, presence ? (nodeCount + 31) / 32 * 8 : 0, 4},
           {table, tableRows * rowBytes, wordBytes},
           {into, count * rowBytes, wordBytes}},
          count * rowBytes / std::max(wordBytes, 1LL),
          fits(wordBytes, rowBytes),
          count && rowBytes ? static_cast<char*>(into) : nullptr};
}

static Launch launchScatter(void** values) {
  auto arguments = argumentsOf(scatterRows, values);
  auto [localIndices, count, rows, rowBytes, wordBytes, into] = arguments;
  return {[=] { std::apply(scatterRows, arguments); },
          {{localIndices, 4 * count, 4}, {rows, count * rowBytes, wordBytes}, {into, count * rowBytes, wordBytes}},
          count * rowBytes / std::max(wordBytes, 1LL),
          fits(wordBytes, rowBytes)};
}

static Launch launchWiden(void** values) {
  auto arguments = argumentsOf(widenIds, values);
  auto [ids, count, into] = arguments;
  return {[=] { std::apply(widenIds, arguments); }, {{ids, 4 * count, 4}, {into, 8 * count, 8}}, count};
}

static Span spanOf(i64) { return {nullptr, 0}; }
static Span spanOf(const void* start) { return {start, start != nullptr}; }
template <class Item> static Span spanOf(const Item* start) { return {start, start ? (i64)sizeof(Item) : 0, alignof(Item)}; }

// A kernel whose sizes lie in device memory, so that only the start of each array is known at its launch.
template <auto kernel> static Launch launchStep(void** values) {
  auto arguments = argumentsOf(kernel, values);
  auto spans = [](auto... each) { return std::vector<Span>{spanOf(each)...}; };
  return {[=] { std::apply(kernel, arguments); }, std::apply(spans, arguments), 0};
}

static Launch launchCopyIds(void** values) {
  Launch launch = launchStep<copyIds>(values);
  launch.drawn = reinterpret_cast<char*>(std::get<3>(argumentsOf(copyIds, values)));
  return launch;
}

static Launch launchGatherEdges(void** values) {
  Launch launch = launchStep<gatherEdgeRows>(values);
  auto [count, entries, rows, rowBytes, wordBytes, into] = argumentsOf(gatherEdgeRows, values);
  launch.uses.insert(launch.uses.end(), {{rows, rowBytes, wordBytes}, {into, rowBytes, wordBytes}});
  launch.wordsFitRows = fits(wordBytes, rowBytes);
  return launch;
}

using Kernel = Launch (*)(void**);

#define STEP(kernel) {#kernel, launchStep<kernel>}

static const std::map<std::string, Kernel> KERNELS = {
    {"gatherRows", launchGather}, {"scatterRows", launchScatter}, {"widenIds", launchWiden}, {"copyIds", launchCopyIds},
    {"gatherEdgeRows", launchGatherEdges}, STEP(sumUp), STEP(clearTable), STEP(enterNodes), STEP(countShown),
    STEP(skipHidden), STEP(countEdges), STEP(drawEdges), STEP(claimNodes), STEP(countNew), STEP(relabel)};

static std::vector<unsigned> shuffled(unsigned count) {
  static std::mt19937 random(1);
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

// A kernel works with any grid. This one shrinks to about two words a thread: few threads idle, and the loops do stride.
static void runGrid(const Launch& launch, unsigned blocks, unsigned threads) {
  gridDim.x = std::min<i64>(blocks, 2 + launch.words / threads / 2);
  blockDim.x = threads;
  std::vector<unsigned> threadOrder = shuffled(threads);
  for (unsigned block : shuffled(gridDim.x)) {
    blockIdx.x = block;
    for (unsigned thread : threadOrder) {
      threadIdx.x = thread;
      launch.thread();
    }
  }
}
