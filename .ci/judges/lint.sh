# shellcheck shell=bash
debian shellcheck cppcheck
conda lint golangci-lint=2.12.2 buildifier=8.5.1
pypi python-lint ruff==0.14.0 cmakelang==0.6.13
[ -d "$JUDGES/js/node_modules" ] || npm install --silent --prefix "$JUDGES/js" eslint@9 @eslint/js@9 globals@16 typescript@5
