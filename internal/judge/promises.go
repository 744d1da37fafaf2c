package judge

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// KeepsPromises holds lines against a record in testdata/surface. A line that is gone
// is a break, which update does not forgive. A new line must be recorded, by update.
func KeepsPromises(t *testing.T, record string, lines []string, update bool) {
	t.Helper()
	path := Testdata("surface/" + record)
	recorded := strings.FieldsFunc(string(Read(t, path)), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	for _, line := range recorded {
		if !slices.Contains(lines, line) {
			t.Errorf("this breaks what %s promises: %s", record, line)
		}
	}
	if update && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range lines {
		if !slices.Contains(recorded, line) {
			t.Errorf("%s lacks this; if it is meant to stay for good, run the test with -update: %s", record, line)
		}
	}
}
