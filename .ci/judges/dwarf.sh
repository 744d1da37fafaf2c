# shellcheck shell=bash
debian clang-19 lld-19 llvm-19 gdb
