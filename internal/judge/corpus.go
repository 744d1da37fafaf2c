package judge

import (
	"encoding/json"
	"testing"
)

// Listed is what the manifest of IREE's corpus says of a stand-alone executable.
type Listed struct {
	File, Format string
	Entries      []string
}

// CorpusExecutables reads that manifest.
func CorpusExecutables(t testing.TB) []Listed {
	t.Helper()
	var manifest struct{ Executables []Listed }
	if err := json.Unmarshal(Read(t, Shared(t, "iree/corpus/manifest.json")), &manifest); err != nil {
		t.Fatal(err)
	}
	return manifest.Executables
}
