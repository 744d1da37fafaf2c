#!/usr/bin/env bash
# Rebuilds the fixtures in this folder, with clang 19.
set -euo pipefail
cd "$(dirname "$0")"

common=(-nogpulib -O2 "-fdebug-prefix-map=$PWD=/home/builder/project" -fdebug-compilation-dir=/home/builder/project)

# opencl NAME COMPRESSION FLAG...
opencl() {
  clang-19 -x cl -cl-std=CL2.0 -cl-no-stdinc -target amdgcn-amd-amdhsa -mcpu=gfx90a \
    "${common[@]}" -DP="$1" "${@:3}" -c three.cl -o "$1.o"
  ld.lld-19 -shared --compress-debug-sections="$2" "$1.o" -o "$1.hsaco"
  rm "$1.o"
  chmod -x "$1.hsaco"
}

opencl v4 none -gdwarf-4 -gpubnames -gdwarf-aranges
opencl v5 none -gdwarf-5 -gdwarf-aranges -gembed-source
opencl v5names none -gdwarf-5 -gpubnames -gembed-source -fdebug-macro -undef -Xclang -undef
opencl v4vars none -gdwarf-4 -DVARIABLES -ffunction-sections -cl-std=clc++ -fdebug-types-section
opencl v5vars none -gdwarf-5 -DVARIABLES -ffunction-sections
opencl zlib zlib -gdwarf-4 -O0
opencl zstd zstd -gdwarf-5 -gembed-source

# For HIP the driver links by itself.
hip() {
  clang-19 -x hip --offload-arch=gfx90a --offload-device-only --no-gpu-bundle-output -nogpuinc -fuse-cuid=none \
    "${common[@]}" -DP="$1" "${@:2}" -c "$PWD/templates.hip" -o "$1.hsaco"
  chmod -x "$1.hsaco"
}

hip hip4 -gdwarf-4
hip hip5 -gdwarf-5
hip hipcalls -gdwarf-5 -O0 -DCALLS
