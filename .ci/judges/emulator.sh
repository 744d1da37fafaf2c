# shellcheck shell=bash
# A module of its own keeps mgpusim out of the product's dependencies.
go build -C testdata/judges/runkernel -o "$JUDGES/bin/runkernel" .
