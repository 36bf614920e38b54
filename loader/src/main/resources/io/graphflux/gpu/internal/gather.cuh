// The kernels that complete a batch from tables.
//
// Rows are copied in words of 16, 4, 2 or 1 bytes. The caller picks one that divides the row and every address.
// A batch is below 2 GiB, so its words are counted in 32 bits, where a division is cheap.

struct __align__(16) Word16 { i64 low, high; };

// For 32 nodes: which of them the table holds, and how many earlier nodes it holds.
struct Presence { unsigned bits, before; };

// A node's row in the table, or -1. With no `presence`, the table holds every node below `nodeCount`.
__device__ i64 rowOf(int nodeId, const Presence* presence, i64 nodeCount) {
  if (nodeId < 0 || nodeId >= nodeCount) return -1;
  if (!presence) return nodeId;
  Presence group = presence[nodeId / 32];
  unsigned bit = 1u << nodeId % 32;
  return group.bits & bit ? (i64)group.before + __popc(group.bits & (bit - 1)) : -1;
}

template <class Word>
__device__ void gather(const int* nodeIds, unsigned count, const Presence* presence, i64 nodeCount, const void* table,
                       unsigned rowBytes, void* into) {
  unsigned words = rowBytes / sizeof(Word);
  FOR_EACH(i, count * words) {
    i64 row = rowOf(nodeIds[i / words], presence, nodeCount);
    if (row >= 0) ((Word*)into)[i] = ((const Word*)table)[row * words + i % words];
  }
}

template <class Word>
__device__ void scatter(const int* localIndices, unsigned count, const void* rows, unsigned rowBytes, void* into) {
  unsigned words = rowBytes / sizeof(Word);
  FOR_EACH(i, count * words) ((Word*)into)[localIndices[i / words] * words + i % words] = ((const Word*)rows)[i];
}

#define BY_WORD(function, ...)                             \
  if (wordBytes == 16) function<Word16>(__VA_ARGS__);      \
  else if (wordBytes == 4) function<int>(__VA_ARGS__);     \
  else if (wordBytes == 2) function<short>(__VA_ARGS__);   \
  else function<char>(__VA_ARGS__)

// Row i of `into` becomes the table's row for nodeIds[i]. It stays as it is where the table has none.
KERNEL gatherRows(const int* nodeIds, i64 count, const Presence* presence, i64 nodeCount, const void* table, i64 rowBytes,
                  i64 wordBytes, void* into) {
  BY_WORD(gather, nodeIds, count, presence, nodeCount, table, rowBytes, into);
}

// Row localIndices[i] of `into` becomes row i of `rows`. It runs after gatherRows, and so replaces a row that has changed.
KERNEL scatterRows(const int* localIndices, i64 count, const void* rows, i64 rowBytes, i64 wordBytes, void* into) {
  BY_WORD(scatter, localIndices, count, rows, rowBytes, into);
}

KERNEL widenIds(const int* ids, i64 count, i64* into) {
  FOR_EACH(i, (unsigned)count) into[i] = ids[i];
}
