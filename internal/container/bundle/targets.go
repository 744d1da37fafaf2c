package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/elfedit"
)

var opposite = strings.NewReplacer("+", "-", "-", "+")

// Agree reports whether one device could run code for both target ids. It knows
// them by their spelling, so that it also holds for chips newer than exelink.
func Agree(a, b string) bool {
	partsA, partsB := targetParts(a), targetParts(b)
	return partsA[0] == partsB[0] && !slices.ContainsFunc(partsA[1:], func(setting string) bool {
		return slices.Contains(partsB[1:], opposite.Replace(setting))
	})
}

// targetParts returns the chip, and then the settings of its features.
func targetParts(id string) []string {
	const most = 8
	return strings.SplitN(strings.ToLower(strings.TrimSpace(id)), ":", most)
}

// generics lists the chips that run code for each generic target.
var generics = map[string]string{
	"gfx9-generic":    "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c",
	"gfx9-4-generic":  "gfx940 gfx941 gfx942 gfx950",
	"gfx10-1-generic": "gfx1010 gfx1011 gfx1012 gfx1013",
	"gfx10-3-generic": "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
	"gfx11-generic":   "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153",
	"gfx12-generic":   "gfx1200 gfx1201",
	"gfx12-5-generic": "gfx1250 gfx1251",
}

// Serves reports whether HIP might pick code for the target id on the given device:
// code for that chip, for its generic target, or SPIR-V, which suits every chip.
func Serves(id, device string) bool {
	code, chip := targetParts(id), targetParts(device)[0]
	if slices.Contains(strings.Fields(generics[code[0]]), chip) {
		code[0] = chip
	}
	return code[0] == "amdgcnspirv" || Agree(strings.Join(code, ":"), device)
}

// IDFor returns the id of an entry that holds the given code object.
func IDFor(code []byte, target string) string {
	// The kind "hip" tells the runtime that the settings are those of version 3.
	const abiVersion4 = 2
	if h, ok := elfedit.Sniff(code); ok && h.ABIVersion < abiVersion4 {
		return "hip-amdgcn-amd-amdhsa--" + target
	}
	return "hipv4-amdgcn-amd-amdhsa--" + target
}

// Labels names the entries after their targets. A label is unique within the
// bundle, and safe in a shell and as part of a file name.
func Labels(entries []Entry) []string {
	const longest = 64
	labels, uses := make([]string, len(entries)), map[string]int{}
	for i, e := range entries {
		label := e.Target()
		if label == "" {
			label, _, _ = strings.Cut(e.ID, "-")
		}
		label = strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune(":+-", r) {
				return r
			}
			return '_'
		}, strings.ToLower(label[:min(len(label), longest)]))
		if uses[label]++; uses[label] > 1 || label == "" {
			label = fmt.Sprintf("%s@%d", label, uses[label])
		}
		labels[i] = label
	}
	return labels
}
