#!/bin/sh
# Builds every module beside its source. Line 1 of a source holds its command.
set -eu
cd "$(dirname "$0")"
find . -name '*.comp' -o -name '*.vert' -o -name '*.frag' -o -name '*.spvasm' | while read -r source; do
	name=$(basename "$source")
	(cd "$(dirname "$source")" && $(sed '1s/^[/;]* *//;q' "$name") "$name" -o "${name%.*}.spv" >/dev/null)
done
