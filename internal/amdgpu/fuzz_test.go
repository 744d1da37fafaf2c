package amdgpu_test

import (
	"path/filepath"
	"testing"

	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/judge/exercise"
)

func FuzzCodeObject(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join(fixtures, "*.hsaco"))
	for _, path := range append(paths, judge.Testdata("dwarf/v5.hsaco"), judge.Testdata("amdgpu/reports/weak-twice.hsaco")) {
		f.Add(judge.Read(f, path))
	}
	other := read(f, fixtures, "extern_def")
	f.Fuzz(func(t *testing.T, data []byte) { exercise.Executable(t, data, other) })
}
