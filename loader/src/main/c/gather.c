// Copies scattered rows to one place, with the prefetches and streaming stores that Java lacks.
// NativeGather.java has checked every address. The functions take only numbers, so they need no jni.h.

#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define EXPORT(name) __attribute__((visibility("default"))) Java_io_graphflux_memory_internal_NativeGather_##name
#define INLINE static inline __attribute__((always_inline))

enum { LINE = 64, STAGE = 4096, ROWS_AHEAD = 32, STRETCHES_AHEAD = 6, MOST_FETCHED = 1024 };

// The same order as in NativeGather.INSTRUCTIONS.
enum { PLAIN, SSE2, AVX2, AVX512 };

typedef const char* const* Rows;
typedef void Store(char* to, const char* from);

// A prefetch never faults. Further into a long row, the processor fetches ahead by itself.
INLINE void fetch(const char* row, int64_t width) {
  const char* end = row + (width < MOST_FETCHED ? width : MOST_FETCHED);
  for (const char* line = (const char*)((uintptr_t)row & -LINE); line < end; line += LINE) __builtin_prefetch(line);
}

// A row of at least one line is copied in whole lines, of which the last overlaps. That needs no call.
INLINE void copy_row(char* to, const char* row, int64_t width) {
  if (width < LINE) {
    memcpy(to, row, width);
    return;
  }
  for (int64_t at = 0; at < width - LINE; at += LINE) memcpy(to + at, row + at, LINE);
  memcpy(to + width - LINE, row + width - LINE, LINE);
}

// With no `store`, or rows that fit no stage, it copies through the caches. Otherwise the rows meet in a
// stage, and leave it as whole lines, which the processor then need not read before it writes them.
INLINE void gather(Rows rows, int count, int64_t width, char* to, Store* store) {
  for (int i = 0; i < count && i < ROWS_AHEAD; i++) fetch(rows[i], width);
  if (!store || width > STAGE) {
    for (int i = 0; i < count; i++) {
      if (i + ROWS_AHEAD < count) fetch(rows[i + ROWS_AHEAD], width);
      copy_row(to + i * width, rows[i], width);
    }
    return;
  }
  _Alignas(LINE) char stage[2 * STAGE + 2 * LINE];
  // The stage starts at the line that `to` lies in. The bytes before `to` are somebody else's.
  int64_t skipped = (uintptr_t)to & (LINE - 1), held = skipped;
  to -= skipped;
  for (int i = 0; i < count; i++) {
    if (i + ROWS_AHEAD < count) fetch(rows[i + ROWS_AHEAD], width);
    copy_row(stage + held, rows[i], width);
    held += width;
    if (held >= 8 * LINE) {
      int64_t whole = held & -LINE, at = 0;
      if (skipped) {
        memcpy(to + skipped, stage + skipped, LINE - skipped);
        at = LINE, skipped = 0;
      }
      for (; at < whole; at += LINE) store(to + at, stage + at);
      memcpy(stage, stage + whole, LINE);
      to += whole, held -= whole;
    }
  }
  memcpy(to + skipped, stage + skipped, held - skipped);
}

#ifdef __x86_64__
#define WITH(instructions) __attribute__((target(instructions)))

INLINE void store_sse2(char* to, const char* from) {
  for (int at = 0; at < LINE; at += 16) _mm_stream_si128((void*)(to + at), _mm_load_si128((const void*)(from + at)));
}

WITH("avx2") INLINE void store_avx2(char* to, const char* from) {
  for (int at = 0; at < LINE; at += 32) _mm256_stream_si256((void*)(to + at), _mm256_load_si256((const void*)(from + at)));
}

WITH("avx512f") INLINE void store_avx512(char* to, const char* from) {
  _mm512_stream_si512((void*)to, _mm512_load_si512(from));
}

#define VARIANT(name, instructions)                                                                        \
  WITH(instructions) static void with_##name(Rows rows, int count, int64_t width, char* to, int streams) { \
    streams ? gather(rows, count, width, to, store_##name) : gather(rows, count, width, to, 0);            \
    _mm_sfence();                                                                                          \
  }
VARIANT(sse2, "sse2")
VARIANT(avx2, "avx2")
VARIANT(avx512, "avx512f")
#endif

int32_t EXPORT(bestInstructions)(void* env, void* class) {
#ifdef __x86_64__
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx512f") ? AVX512 : __builtin_cpu_supports("avx2") ? AVX2 : SSE2;
#else
  return PLAIN;
#endif
}

void EXPORT(copy)(void* env, void* class, int32_t instructions, int64_t rows, int32_t count, int32_t width, int64_t to,
                  uint8_t streams) {
  switch (instructions) {
#ifdef __x86_64__
    case AVX512: with_avx512((Rows)rows, count, width, (char*)to, streams); break;
    case AVX2: with_avx2((Rows)rows, count, width, (char*)to, streams); break;
    case SSE2: with_sse2((Rows)rows, count, width, (char*)to, streams); break;
#endif
    default: gather((Rows)rows, count, width, (char*)to, 0);
  }
}

void EXPORT(fetch)(void* env, void* class, int64_t rows, int32_t count, int32_t width) {
  for (int i = 0; i < count; i++) fetch(((Rows)rows)[i], width);
}

// Copies stretches of any length, each an address and a number of bytes.
void EXPORT(copyStretches)(void* env, void* class, int64_t list, int32_t count, int64_t target) {
  const struct { const char* start; int64_t bytes; }* stretches = (const void*)list;
  char* to = (char*)target;
  for (int i = -STRETCHES_AHEAD; i < count; i++) {
    if (i + STRETCHES_AHEAD < count) fetch(stretches[i + STRETCHES_AHEAD].start, stretches[i + STRETCHES_AHEAD].bytes);
    if (i >= 0) {
      memcpy(to, stretches[i].start, stretches[i].bytes);
      to += stretches[i].bytes;
    }
  }
}
