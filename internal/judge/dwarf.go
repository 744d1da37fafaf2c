package judge

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Function is what LLVM's tools find in a file's DWARF about one function.
// Addresses in the texts count from Start, and section offsets are left out, so
// moving the function should change nothing but Start.
type Function struct {
	Start, Size uint64
	Entries     string // its tree of entries, with range and location lists
	Lines       string // file, line, column and inlined calls of each instruction
	Frame       string // its FDE
}

var (
	dumpedAddress = regexp.MustCompile(`(\[|, |_pc\t\()0x[0-9a-f]{16}`)
	dumpedOffset  = regexp.MustCompile(`0x[0-9a-f]{8,}`)
	dumpedEntry   = regexp.MustCompile(`^0x[0-9a-f]+:( +)(\w+)`)
	dumpedExtent  = regexp.MustCompile(`^.*DW_TAG_subprogram\n\s+DW_AT_low_pc\t\((0x\w+)\)\n\s+DW_AT_high_pc\t\((0x\w+)\)`)
	dumpedName    = regexp.MustCompile(`DW_AT_(?:name\t\(|abstract_origin\t\(0x\w+ )"(.*)"`)
	dumpedFDE     = regexp.MustCompile(`(?m) FDE cie=\w+ pc=(\w+)\.\.\.(\w+)\n((?:.+\n)*)`)
)

// Functions returns the functions that have code, by their names in the source.
func Functions(t testing.TB, path string) map[string]Function {
	t.Helper()
	dump, complaints, _ := Try(t, "llvm-dwarfdump-19", "--all", path)
	if complaints != "" {
		t.Fatalf("llvm-dwarfdump on %s: %s", path, complaints)
	}
	frames := map[uint64]string{}
	for _, m := range dumpedFDE.FindAllStringSubmatch(dump, -1) {
		frames[parseHex(m[1])] += fmt.Sprintf("%d bytes\n%s", parseHex(m[2])-parseHex(m[1]), m[3])
	}
	functions := map[string]Function{}
	for _, tree := range subprograms(Run(t, "llvm-dwarfdump-19", "--debug-info", path)) {
		extent := dumpedExtent.FindStringSubmatch(tree)
		if extent == nil || parseHex(extent[1]) == 0 {
			continue
		}
		f := Function{Start: parseHex(extent[1]), Size: parseHex(extent[2]) - parseHex(extent[1])}
		f.Entries = dumpedOffset.ReplaceAllString(dumpedAddress.ReplaceAllStringFunc(tree, func(s string) string {
			return fmt.Sprintf("%s%+d", s[:len(s)-18], int64(parseHex(s[len(s)-18:])-f.Start))
		}), "")
		args := []string{"--obj=" + path, "--functions=short"}
		for at := f.Start; at < f.Start+f.Size; at += 4 {
			args = append(args, fmt.Sprintf("%#x", at))
		}
		f.Lines, f.Frame = Run(t, "llvm-symbolizer-19", args...), frames[f.Start]
		delete(frames, f.Start)
		name := dumpedName.FindStringSubmatch(tree)[1]
		if _, twice := functions[name]; twice {
			t.Fatalf("%s: two functions with code are named %s", path, name)
		}
		functions[name] = f
	}
	for start := range frames {
		if start != 0 {
			t.Fatalf("%s: the FDE at %#x belongs to no function", path, start)
		}
	}
	return functions
}

var (
	reportedError = regexp.MustCompile(`(?m)^error: .*`)
	anyNumber     = regexp.MustCompile(`0x[0-9a-f]+|\d+`)
)

// DWARFErrors returns how often llvm-dwarfdump --verify finds each kind of error.
func DWARFErrors(t testing.TB, path string) map[string]int {
	t.Helper()
	stdout, stderr, ok := Try(t, "llvm-dwarfdump-19", "--verify", path)
	counts := map[string]int{}
	for _, message := range reportedError.FindAllString(stdout+stderr, -1) {
		counts[anyNumber.ReplaceAllString(message, "N")]++
	}
	if len(counts) == 0 && (!ok || stderr != "") {
		t.Fatalf("llvm-dwarfdump on %s: %s%s", path, stdout, stderr)
	}
	return counts
}

// SourceLines asks llvm-symbolizer for the function, file, line, column and
// inlined calls of each function symbol's code: of every word, or of samples
// evenly spaced ones if there are more. Local functions can share a name.
func SourceLines(t testing.TB, path string, samples uint64) map[string][]string {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size < 4 })
	var questions []byte
	for _, s := range symbols {
		for i, n := uint64(0), min(s.Size/4, samples); i < n; i++ {
			questions = fmt.Appendf(questions, "%#x\n", s.Value+i*(s.Size/4-1)/max(n-1, 1)*4)
		}
	}
	answers := strings.SplitAfter(Run(t, "llvm-symbolizer-19", "--obj="+path, "--functions=short", "@"+Write(t, "addresses", questions)), "\n\n")
	lines := map[string][]string{}
	for _, s := range symbols {
		n := min(s.Size/4, samples)
		lines[s.Name], answers = append(lines[s.Name], strings.Join(answers[:n], "")), answers[n:]
	}
	return lines
}

// subprograms cuts the outermost DW_TAG_subprogram trees out of a dump.
func subprograms(dump string) []string {
	var trees []string
	depth := 0 // of the tree that is being collected
	for entry := range strings.SplitSeq(dump, "\n\n") {
		m := dumpedEntry.FindStringSubmatch(entry)
		switch {
		case m != nil && depth > 0 && len(m[1]) > depth:
			trees[len(trees)-1] += "\n" + entry
		case m != nil && m[2] == "DW_TAG_subprogram":
			trees, depth = append(trees, entry), len(m[1])
		default:
			depth = 0
		}
	}
	return trees
}

// parseHex parses what a pattern has matched as a hexadecimal number.
func parseHex(s string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(s, "0x"), 16, 64)
	return n
}
