// The kernels that draw a batch's hops, exactly as the CPU does. ProgramBuilder lists their launches.
//
// A step draws one relation for one hop's frontier. No size is known to the host meanwhile: each lies in a cell of
// device memory, and `first` and `end` point at the two cells that bound a stretch of nodes or edges.

#define UNSEEN 0x7fffffff
#define GROUP 32

// ---- Random numbers, as in Mix

__device__ u64 mixAt(u64 key, i64 index) {
  u64 z = key + (u64)(index + 1) * 0x9e3779b97f4a7c15ULL;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
  return z ^ z >> 31;
}

__device__ int mixBelow(u64 key, int index, u64 bound) {
  for (u64 random = mixAt(key, index);; random = mixAt(random, 0)) {
    u64 low = (random >> 1) * bound & 0x7fffffffffffffffULL;
    if (low >= bound || low >= 0x8000000000000000ULL % bound) return (int)__umul64hi(random >> 1, bound << 1);
  }
}

// ---- Prefix sums
//
//   sums: | a value for each item | the sum of each group of those | the sum of each group of these | ... | total |
//
// sumUp works through one level: it writes the next, and leaves each value as the sum of the earlier ones in its group.

__device__ int groupsOf(int size) { return (size + GROUP - 1) / GROUP; }

// The sum of all items before one, once every level is summed up.
__device__ int sumBefore(const int* sums, int size, int item) {
  int sum = 0;
  for (; size > 1; sums += size, size = groupsOf(size), item /= GROUP) sum += sums[item];
  return sum;
}

__device__ int sumOfAll(const int* sums, int size) {
  for (; size > 1; size = groupsOf(size)) sums += size;
  return size ? sums[0] : 0;
}

KERNEL sumUp(const int* first, const int* end, i64 itemsForEach, i64 level, int* sums) {
  int size = (*end - *first) * (int)itemsForEach;
  for (; level > 0 && size > 1; level--, size = groupsOf(size)) sums += size;
  FOR_EACH(group, size > 1 ? (unsigned)groupsOf(size) : 0) {
    int* own = sums + group * GROUP;
    int count = size - group * GROUP, values[GROUP], sum = 0;
    // A pass of its own, so that the reads overlap.
    for (int i = 0; i < GROUP; i++) values[i] = i < count ? own[i] : 0;
    for (int i = 0; i < GROUP; sum += values[i++]) {
      if (i < count) own[i] = sum;
    }
    sums[size + group] = sum;
  }
}

// ---- From a node id to its local index
//
// A type's table has a cell for each node; or, if `slots` is not 0, it is a hash table of (node id, cell) pairs.
// A cell is UNSEEN, a local index, or a claim: the nodes so far plus the place of an edge in its step. The least claim
// is that of the first edge to name the node, whatever the order of the threads.

__device__ int cellOf(int* table, i64 slots, int nodeId) {
  if (!slots) return nodeId;
  for (unsigned slot = __umulhi(nodeId * 0x9e3779b1u, (unsigned)slots);; slot = slot + 1 < slots ? slot + 1 : 0) {
    int owner = atomicCAS(&table[2 * slot], UNSEEN, nodeId);
    if (owner == UNSEEN || owner == nodeId) return 2 * slot + 1;
  }
}

KERNEL clearTable(int* table, i64 size) {
  FOR_EACH(i, (unsigned)size) table[i] = UNSEEN;
}

// Gives nodes their local indices in the table. A repeated seed is found at its first copy.
KERNEL enterNodes(const int* first, const int* end, const int* nodeIds, int* nodes, int* table, i64 slots) {
  FOR_EACH(i, (unsigned)(*end - *first)) {
    int local = *first + i, nodeId = nodeIds[local];
    nodes[local] = nodeId;
    atomicMin(&table[cellOf(table, slots, nodeId)], local);
  }
}

// ---- The links that a batch is to predict
//
// They are sorted pairs of owner and neighbour, and only seeds own any. A seed's edges are cut into GROUP parts, so that
// no thread has to read all those of a hub.

struct Pairs {
  const i64 *first, *end;

  __device__ const i64* from(i64 pair) const {
    const i64 *low = first, *high = end;
    while (low < high) {
      const i64* middle = low + (high - low) / 2;
      if (*middle < pair) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  __device__ Pairs of(i64 owner) const { return {from(owner << 32), from((owner + 1) << 32)}; }

  __device__ bool has(i64 owner, int neighbor) const {
    const i64* found = from(owner << 32 | neighbor);
    return found < end && *found == (owner << 32 | neighbor);
  }
};

// The entries of one node's edges.
struct Entries {
  i64 start, end;

  __device__ i64 startOfPart(int part) const { return start + (end - start) * part / GROUP; }
};

// A sparse relation has no offsets, but the complement of its entry count, and then `owner << 32` for each entry.
__device__ Entries entriesOf(const i64* offsets, int nodeId) {
  if (offsets[0] >= 0) return {offsets[nodeId], offsets[nodeId + 1]};
  const i64* owners = offsets + 1;
  Pairs own = Pairs{owners, owners + ~offsets[0]}.of(nodeId);
  return {own.first - owners, own.end - owners};
}

// Counts the edges of each part that are not hidden. One level of sumUp then gives each seed's degree.
KERNEL countShown(const int* seedCount, const int* nodes, const i64* offsets, const int* neighbors, const i64* pairs,
                  const int* pairCount, int* shown) {
  FOR_EACH(i, (unsigned)*seedCount * GROUP) {
    int owner = nodes[i / GROUP];
    Pairs hidden = Pairs{pairs, pairs + *pairCount}.of(owner);
    Entries own = entriesOf(offsets, owner);
    i64 entry = own.startOfPart(i % GROUP), end = own.startOfPart(i % GROUP + 1);
    int count = (int)(end - entry);
    for (; hidden.first < hidden.end && entry < end; entry++) count -= hidden.has(owner, neighbors[entry]);
    shown[i] = count;
  }
}

// Moves each drawn entry, which was counted among its seed's shown edges, past the hidden ones.
KERNEL skipHidden(const int* edgeCount, const int* destinations, const int* nodes, const i64* offsets, const int* neighbors,
                  const i64* pairs, const int* pairCount, const int* shown, i64* entries) {
  FOR_EACH(edge, (unsigned)*edgeCount) {
    int owner = nodes[destinations[edge]];
    Pairs hidden = Pairs{pairs, pairs + *pairCount}.of(owner);
    if (hidden.first == hidden.end) continue;
    const int* before = shown + destinations[edge] * GROUP;
    Entries own = entriesOf(offsets, owner);
    int rank = (int)(entries[edge] - own.start), part = GROUP - 1;
    while (before[part] > rank) part--;
    i64 entry = own.startOfPart(part);
    for (int left = rank - before[part]; hidden.has(owner, neighbors[entry]) || left-- > 0;) entry++;
    entries[edge] = entry;
  }
}

// ---- A step

// A node's entries in the adjacency. Each is read from there once, since that may lie across the bus.
struct Owned {
  i64 start;
  int degree, drawn;
};

// `shown` is null unless edges are hidden.
KERNEL countEdges(const int* first, const int* end, const int* nodes, const i64* offsets, const int* shown, i64 fanout,
                  i64 replace, Owned* owned, int* sums) {
  FOR_EACH(i, (unsigned)(*end - *first)) {
    Entries own = entriesOf(offsets, nodes[*first + i]);
    int degree = shown ? shown[*end * GROUP + i] : (int)(own.end - own.start);
    int drawn = degree > (replace ? 0 : fanout) ? (int)fanout : degree;
    owned[i] = {own.start, degree, drawn};
    sums[i] = drawn;
  }
}

// Floyd's algorithm, as in Ranks.
__device__ int drawDistinct(u64 key, int step, Owned node, const i64* earlier) {
  int top = node.degree - node.drawn + step, rank = mixBelow(key, step, top + 1);
  bool isTaken = false;
  for (int i = 0; i < step; i++) isTaken |= earlier[i] == node.start + rank;
  return isTaken ? top : rank;
}

KERNEL drawEdges(const int* first, const int* end, const int* nodes, const Owned* owned, const int* sums, const u64* stepKey,
                 i64 replace, const int* firstEdge, int* endEdge, i64* entries, int* destinations) {
  int frontier = *end - *first;
  FOR_EACH(one, 1) *endEdge = *firstEdge + sumOfAll(sums, frontier);
  FOR_EACH(i, (unsigned)frontier) {
    int local = *first + i, out = *firstEdge + sumBefore(sums, frontier, i);
    Owned node = owned[i];
    u64 key = mixAt(*stepKey, nodes[local]);
    for (int step = 0; step < node.drawn; step++) {
      int rank = replace                    ? mixBelow(key, step, node.degree)
                 : node.drawn < node.degree ? drawDistinct(key, step, node, entries + out)
                                            : step;
      entries[out + step] = node.start + rank;
      destinations[out + step] = local;
    }
  }
}

// From here on `first` and `end` bound the step's edges, and `reached` counts the nodes of their sources' type so far.
// Until relabel, an edge's source is its cell in the table.
KERNEL claimNodes(const int* first, const int* end, const i64* entries, const int* neighbors, const int* reached, int* table,
                  i64 slots, int* sources) {
  FOR_EACH(i, (unsigned)(*end - *first)) {
    int cell = cellOf(table, slots, neighbors[entries[*first + i]]);
    atomicMin(&table[cell], *reached + (int)i);
    sources[*first + i] = cell;
  }
}

KERNEL countNew(const int* first, const int* end, const int* sources, const int* reached, const int* table, int* sums) {
  FOR_EACH(i, (unsigned)(*end - *first)) sums[i] = table[sources[*first + i]] == *reached + (int)i;
}

// New nodes get local indices in the order of their first edges. The table keeps the claims until enterNodes.
KERNEL relabel(const int* first, const int* end, const int* sums, const int* reached, int* reachedAfter, const int* table,
               i64 slots, int* sources, int* nodes) {
  int edges = *end - *first;
  FOR_EACH(one, 1) *reachedAfter = *reached + sumOfAll(sums, edges);
  FOR_EACH(i, (unsigned)edges) {
    int cell = sources[*first + i], local = table[cell], firstToName = local - *reached;
    if (firstToName >= 0) local = *reached + sumBefore(sums, edges, firstToName);
    if (firstToName == (int)i) nodes[local] = slots ? table[cell - 1] : cell;
    sources[*first + i] = local;
  }
}

// ---- The batch's fields

// Writes `ids`, and behind them `more` unless that is null.
KERNEL copyIds(const int* count, const int* ids, const int* more, int* into) {
  FOR_EACH(i, (unsigned)*count) {
    into[i] = ids[i];
    if (more) into[*count + i] = more[i];
  }
}

template <class Word>
__device__ void gatherByEntry(const i64* entries, unsigned count, const void* rows, unsigned rowBytes, void* into) {
  unsigned words = rowBytes / sizeof(Word);
  FOR_EACH(i, count * words) ((Word*)into)[i] = ((const Word*)rows)[entries[i / words] * words + i % words];
}

// Row i of `into` becomes that of the i-th edge, from a column that lies in the order of the adjacency.
KERNEL gatherEdgeRows(const int* count, const i64* entries, const void* rows, i64 rowBytes, i64 wordBytes, void* into) {
  BY_WORD(gatherByEntry, entries, *count, rows, rowBytes, into);
}
