# shellcheck shell=bash
# IREE's runtimes, one for each generation of module, over lavapipe and a mock of HIP.
debian gcc libc6-dev mesa-vulkan-drivers libvulkan1 unzip clang-tools-19
for version in 20230209.425 20240724.964; do pypi "iree-$version" --no-deps "iree-runtime==$version"; done
for version in 3.8.0 3.9.0 3.14.0; do pypi "iree-$version" --no-deps "iree-base-runtime==$version"; done
mkdir -p "$JUDGES/mockhip"
gcc -O1 -Wall -Wextra -Werror -shared -fPIC -o "$JUDGES/mockhip/libamdhip64.so" testdata/judges/mockhip.c
