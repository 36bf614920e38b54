#!/usr/bin/env bash
# Builds a stand-in for the CUDA driver, which runs GraphFlux's kernels on the CPU. Needs g++.
# Usage: stand-in.sh OUT.so. Then set GRAPHFLUX_CUDA_DRIVER to that file's full path.
set -euo pipefail

out=${1:?usage: stand-in.sh OUT.so}
here=$(dirname "$0")

# Renamed when whole, so that a process that has loaded an earlier build keeps running.
g++ -std=c++17 -O2 -fno-strict-aliasing -Wall -Wextra -shared -fPIC -pthread -Wl,-Bsymbolic \
  -I"$here/../../loader/src/main/resources/io/graphflux/gpu/internal" "$here/stand-in.cpp" -o "$out.$$"
mv "$out.$$" "$out"
