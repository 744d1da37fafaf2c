# shellcheck shell=bash
debian clang-19 lld-19 llvm-19
conda llvm-spirv llvm-spirv-19
conda device-libs --no-deps rocm-device-libs=6.4.3
# That environment's SPIRV-Tools are older than the spirv group's, so they stay hidden.
expose llvm-spirv/bin/llvm-spirv-19
debian gcc libc6-dev
gcc -O2 -rdynamic -o "$JUDGES/bin/hostrun" testdata/judges/hostrun.c -ldl
