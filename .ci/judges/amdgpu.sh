# shellcheck shell=bash
# LLVM 14 is the last that writes code object versions 2 and 3.
debian clang-19 lld-19 llvm-19 llvm-14 clang-tools-19 flatbuffers-compiler binutils time
conda rocr rocr-runtime=6.3.3
conda comgr rocm-comgr=6.3.3
