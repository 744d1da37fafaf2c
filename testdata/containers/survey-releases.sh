#!/usr/bin/env bash
# Collects what the table in internal/iree is held against: for each release of IREE,
# its runtime, the functions of its hal module, and add.mlir compiled for each backend.
#
#   testdata/containers/survey-releases.sh DIR
#   go test ./internal/container -run EveryRelease -releases DIR
set -euo pipefail
source=$(realpath "$(dirname "$0")/../iree")
mkdir -p "$1"
cd "$1"

install() { python3 -m pip install -q --no-deps --no-compile --root-user-action=ignore --disable-pip-version-check --target "$@"; }

# compile NAME FLAG... fails quietly for a backend or a flag that the release lacks.
compile() {
  (cd "$source" && "$compiler" add.mlir "${@:2}" -o "$folder/$1.vmfb" 2>/dev/null) || { rm -f "$folder/$1.vmfb" && false; }
}

build() {
  install "$folder" "$package-runtime==$version"
  install "$folder/compiler" "$package-compiler==$version"
  compiler=$(find "$folder/compiler/iree" -type f -name iree-compile)
  compile vulkan --iree-hal-target-backends=vulkan-spirv
  for chip in --iree-{rocm-target,hip-target,rocm-target-chip}=gfx942 --iree-rocm-target-chip=gfx90a; do
    [ -f "$folder/hip.vmfb" ] || compile hip --iree-hal-target-device=hip "$chip" || compile hip --iree-hal-target-backends=rocm "$chip" || true
    [ -f "$folder/amdgpu.vmfb" ] || compile amdgpu --iree-hal-target-device=amdgpu "$chip" || true
  done
  rm -r "$folder/compiler"
}

[ -d numpy ] || install numpy numpy==1.26.4 ml_dtypes==0.5.1
for version in 20230209.425 20231004.665 20231113.707 20240226.813 20240724.964 20241104.1068 2.9.0 3.{0..14}.0; do
  folder=$PWD/$version package=iree-base
  [[ $version = 202* ]] && package=iree
  [ -f "$folder/vulkan.vmfb" ] || build
  PYTHONPATH=$folder:$PWD/numpy python3 - >"$folder/hal.txt" <<'PYTHON'
import iree.runtime as rt

instance = rt.VmInstance()
hal = rt.create_hal_module(instance, rt.get_device("local-sync"))
print(getattr(hal, "version", 0))
for name in hal.function_names if getattr(hal, "version", 0) else []:  # the oldest cannot show them
    print(repr(hal.lookup_function(name)).split()[1].rstrip(","))
PYTHON
done
