#!/bin/bash
# Runs the linked cases on this machine's Vulkan device, a GPU if there is one.
# Put it in a folder with vkrun and with the output of
#   go test ./internal/spv/spvlink -run TestExport -export FOLDER
cd "$(dirname "$0")" || exit 2
passed=0 failed=0 log=$(mktemp)
trap 'rm -f "$log"' EXIT
while IFS='|' read -r want arguments; do
	# shellcheck disable=SC2086 # the arguments are words
	got=$(./vkrun $arguments 2>"$log" </dev/null)
	((passed + failed == 0)) && echo "$(<"$log")"
	if [[ $got == "$want" ]]; then
		echo "pass $arguments"
		((++passed))
	else
		echo "FAIL $arguments: got '$got', want '$want'; $(<"$log")"
		((++failed))
	fi
done <runs.txt
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
