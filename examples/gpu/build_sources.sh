#!/usr/bin/env bash
# Builds DJL's binding or pyg-lib's sampler against any version of torch. `check --help` describes SOURCES.
# Usage: build_sources.sh djl|pyg SOURCES TORCH_FOLDER OUT
# For djl, OUT becomes a folder for --libtorch. For pyg, it becomes the package pyg_lib.
set -euo pipefail

what=${1:?} sources=$(realpath "${2:?}") torch=$(realpath "${3:?}") out=$(realpath -m "${4:?}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xf "$sources" -C "$work"
cd "$work"

# library NAME SOURCE..., with the compiler's flags in `flags`
library() {
  local files=("${@:2}")
  printf '%s\0' "${files[@]}" | xargs -0 -P "$(nproc)" -I{} g++ -std=c++20 -fPIC -w "${flags[@]}" \
    -I"$torch/include" -I"$torch/include/torch/csrc/api/include" -c {} -o {}.o
  g++ -shared -fopenmp "${files[@]/%/.o}" -L"$torch/lib" -Wl,-rpath,"$torch/lib" -ltorch -ltorch_cpu -lc10 -o "$1"
}

if [[ $what == djl ]]; then
  jdk=${JAVA_HOME:-$(dirname "$(dirname "$(realpath "$(command -v javac)")")")}
  flags=(-O1 -Idjl/inc -Idjl/api/src/main/native -I"$jdk/include" -I"$jdk/include/linux")
  library libdjl_torch.so djl/engines/pytorch/pytorch-native/src/main/native/*.cc
  mkdir -p "$out"
  ln -s "$torch"/lib/lib*.so* "$out"
  mv libdjl_torch.so "$out"
else
  flags=(-O3 -fopenmp -Ipyg)
  library pyg/package/libpyg.so pyg/pyg_lib/csrc/{sampler/{neighbor,subgraph},sampler/cpu/{neighbor,subgraph}_kernel,utils/*}.cpp
  mkdir -p "$(dirname "$out")"
  mv pyg/package "$out"
fi
