#!/usr/bin/env bash
# build.sh [CHIP FOLDER [FLAG...]] compiles the kernels with clang 19.
# With no arguments it rebuilds the fixtures in this folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
chip=${1:-gfx90a} folder=${2:-$here} flags=("${@:3}")
cd "$here/kernels"

finish() {
  ld.lld-19 -shared "$folder/$1.o" -o "$folder/$1.hsaco"
  rm "$folder/$1.o"
  chmod -x "$folder/$1.hsaco"
}

build() {
  clang-19 -x cl -cl-std=CL2.0 -cl-no-stdinc -target amdgcn-amd-amdhsa -mcpu="$chip" -nogpulib -O2 \
    "${flags[@]}" "${@:3}" -c "$2.cl" -o "$folder/$1.o"
  finish "$1"
}

for name in aligned bigbss call data extern_def extern_use many shared table; do build "$name" "$name"; done
for n in 1 2; do
  build "plain$n" plain -DK="k_$n" -DV="${n}00"
  build "ctor$n" ctor -DK="k_c$n" -DV="$n$n"
  build "printf$n" printf -DK="k_p$n" -DF="\"p$n %d\\n\""
  build "weak$n" weak -DK="k_w$n" -DV="$n" -DVIS='"default"'
  build "protected$n" weak -DK="k_v$n" -DV="$n" -DVIS='"protected"'
done
[ $# -eq 0 ] || exit 0

build other_k_1 plain -DK=k_1 -DV=300
build other_k_p1 printf -DK=k_p1 -DF='"other %d\n"'
build other_def extern_def -Dk_def=k_def2
build companion extern_def -Dshared_base=k_def_kernel_environment
build gfx942 plain -DK=k_942 -DV=1 -mcpu=gfx942
build version4 plain -DK=k_v4 -DV=1 -mcode-object-version=4
sed 's/{2, 3,/{4, 6,/' table.cl | clang-19 -x cl -cl-std=CL2.0 -cl-no-stdinc -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -c - -o "$folder/other_k_table.o"
finish other_k_table
clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx90a -c branches.s -o "$folder/branches.o"
finish branches
for version in 2 3; do
  llc-14 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 --amdhsa-code-object-version=$version -filetype=obj old.ll -o "$folder/version$version.o"
  finish "version$version"
done
clang-19 -x cl -cl-std=CL2.0 -cl-no-stdinc -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -c table.cl -o "$folder/unlinked.o"
