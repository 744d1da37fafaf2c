# shellcheck shell=bash
# What the integrations, the completions and the HTML page are run in.
debian cmake ninja-build make chromium zsh fish man-db groff-base git
conda bazel bazel=9.0.0
