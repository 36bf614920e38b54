#!/usr/bin/env bash
# Compiles kernels.cu into kernels.ptx. With --check, fails if kernels.ptx is not what it would write.
# A driver loads only PTX from a compiler as old as itself, so this takes CUDA 12.0's. Needs Python and micromamba.
set -euo pipefail
cd "$(dirname "$0")/../../loader/src/main/resources/io/graphflux/gpu/internal"

compiler=${XDG_CACHE_HOME:-$HOME/.cache}/graphflux-ci/nvrtc
if [[ ! -e $compiler/lib/libnvrtc.so.12.0.76 ]]; then
  rm -rf "$compiler"
  micromamba create -q -y -p "$compiler" --override-channels -c conda-forge cuda-nvrtc=12.0.76
fi

ptx=$(
  LD_LIBRARY_PATH=$compiler/lib "${PYTHON:-python3}" - <<'END'
import ctypes, pathlib, sys

nvrtc, program = ctypes.CDLL("libnvrtc.so.12"), ctypes.c_void_p()

def output(name):
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{name}")(program, text)
    return text.value.decode()

nvrtc.nvrtcCreateProgram(ctypes.byref(program), pathlib.Path("kernels.cu").read_bytes(), b"kernels.cu", 0, None, None)
if nvrtc.nvrtcCompileProgram(program, 2, (ctypes.c_char_p * 2)(b"--gpu-architecture=compute_52", b"-I.")):
    sys.exit(output("ProgramLog"))
print(output("PTX"))
END
)

if [[ ${1:-} != --check ]]; then
  echo "$ptx" >kernels.ptx
elif [[ $ptx != "$(<kernels.ptx)" ]]; then
  echo "kernels.ptx does not match kernels.cu. Run examples/gpu/ptx.sh." >&2
  exit 1
fi
