package amdgpu_test

import (
	"bytes"
	"debug/elf"
	"slices"
	"testing"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/link"
)

// These are the faults that users of other tools have reported.
// testdata/README.md says where.

func TestTwoNotesWithPrintf(t *testing.T) {
	x := decodeAll(t, fixtures, "reports/two-printf-notes")[0]
	if names := entryNames(t, x.Images[0].Data); !slices.Equal(names, []string{"k_p1", "k_p2"}) {
		t.Errorf("entries: %q", names)
	}
	wantRefusal(t, link.Verify(x), diag.Conflict, "printf id 1")
	out, _ := merge(t, fixtures, nil, "printf1", "table", "plain1")
	if n := bytes.Count(out, []byte("amdhsa.kernels")); n != 1 {
		t.Errorf("%d notes", n)
	}
	judge.FindsKernels(t, judge.Write(t, "out.hsaco", out), "k_p1", "k_table", "k_1")
}

func TestLocalsNeverClash(t *testing.T) {
	out, _ := merge(t, fixtures, &link.MergeOptions{Duplicates: link.KeepFirst}, "reports/same-locals", "table", "call", "plain1")
	runs(t, out)
}

func TestOneWeakDefinitionIsExported(t *testing.T) {
	wantRefusal(t, link.Verify(decodeAll(t, fixtures, "reports/weak-twice")[0]), diag.Invalid, "tuning")
	out, _ := merge(t, fixtures, nil, "reports/weak-twice", "plain1")
	symbols, _ := loadMemory(t, out).file.Symbols()
	if exported := slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return s.Name != "tuning" || elf.ST_BIND(s.Info) == elf.STB_LOCAL }); len(exported) != 1 {
		t.Errorf("exported: %v", exported)
	}
	judge.FindsKernels(t, judge.Write(t, "out.hsaco", out), entryNames(t, out)...)
}

func TestBrokenTablesAreFlaggedAndRepaired(t *testing.T) {
	for name, word := range map[string]string{"reports/stripped": ".symtab", "reports/image-base": "0x1000"} {
		t.Run(name, func(t *testing.T) {
			wantRefusal(t, link.Verify(decodeAll(t, fixtures, name)[0]), diag.Invalid, word)
			for _, inputs := range [][]string{{name}, {name, "plain1"}} {
				out, _ := merge(t, fixtures, nil, inputs...)
				loadMemory(t, out)
				runs(t, out)
			}
		})
	}
}

func TestBSSTakesNoRoom(t *testing.T) {
	out, _ := merge(t, fixtures, nil, "reports/bigbss", "table")
	if len(out) > 16<<10 {
		t.Errorf("the file has %d bytes", len(out))
	}
	runs(t, out)
}

// The wrong merge also shows that the emulator can fail a file.
func TestMovedSectionsAreNoticed(t *testing.T) {
	wantRefusal(t, link.Verify(decodeAll(t, fixtures, "reports/repacked-wrongly")[0]), diag.Invalid, "moved its sections apart")
	path := judge.Testdata("amdgpu/reports/repacked-wrongly.hsaco")
	if got := judge.RunKernels(t, path, judge.Load(t, path).Image, "k_table"); got == values["k_table"] {
		t.Error("the emulator gives the right values for a wrong merge")
	}
}
