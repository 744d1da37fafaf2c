#!/usr/bin/env bash
# Rebuilds the fixtures in this folder, with clang 19.
set -euo pipefail
cd "$(dirname "$0")"

build() {
  local name=$1
  shift
  clang-19 -x cl -cl-std=CL2.0 -cl-no-stdinc -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 \
    -fdebug-prefix-map="$PWD"=/home/builder/project -fdebug-compilation-dir=/home/builder/project \
    -DP="$name" "$@" -c three.cl -o "$name.o"
  ld.lld-19 -shared "$name.o" -o "$name.hsaco"
  rm "$name.o"
  chmod -x "$name.hsaco"
}

build v4 -gdwarf-4 -gpubnames -gdwarf-aranges
build v5 -gdwarf-5 -gdwarf-aranges -gembed-source
build v5names -gdwarf-5 -gpubnames -gembed-source -fdebug-macro -undef -Xclang -undef
build v4vars -gdwarf-4 -DVARIABLES -ffunction-sections -cl-std=clc++ -fdebug-types-section
build v5vars -gdwarf-5 -DVARIABLES -ffunction-sections
