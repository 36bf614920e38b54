// All of GraphFlux's kernels. kernels.ptx is compiled from this file, and Java and Python both load that.
//
// Every argument takes eight bytes. A kernel works with any grid, and its threads never wait for each other.

#define KERNEL extern "C" __global__ void
#define FOR_EACH(i, count) \
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += gridDim.x * blockDim.x)

typedef long long i64;
typedef unsigned long long u64;

#include "gather.cuh"
#include "sampler.cuh"
