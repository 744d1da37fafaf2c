package lower_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/lower"
	"github.com/exelink/exelink/ir"
)

// withTools compiles a fixture where PATH holds only the given shell scripts.
func withTools(ctx context.Context, t *testing.T, name string, scripts map[string]string) error {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	tools, temporary := t.TempDir(), t.TempDir()
	for tool, script := range scripts {
		if err := os.WriteFile(filepath.Join(tools, tool), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", tools)
	t.Setenv("TMPDIR", temporary)
	target, _ := amdgpu.ParseTarget("gfx90a")
	e := entriesOf(t, fixture(t, name))[0]
	_, err := lower.Compile(ctx, []lower.Module{{Image: e.Image, Entries: []*ir.Entry{&e}}}, lower.Options{Target: target, DeviceLibs: tools})
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%s is left behind", left[0].Name())
	}
	return err
}

func TestToolsThatAreMissingOrFail(t *testing.T) {
	const fails = `echo "error: from $0" >&2; exit 1`
	for _, c := range []struct {
		name, fixture string
		scripts       map[string]string
		want          []string
	}{
		{"none", "scan", nil, []string{"install the package clang-19", "install the package lld-19"}},
		{"none for OpenCL", "kernels", map[string]string{"clang": "", "ld.lld": ""}, []string{"package llvm-spirv-19", "package llvm-19", "package rocm-device-libs"}},
		{"the tested release comes first", "scan", map[string]string{"clang": fails, "clang-20": fails, "clang-19": fails, "ld.lld": ""}, []string{"clang-19 failed on entry \"main\": error: from "}},
		{"lld follows clang", "scan", map[string]string{"clang-20": "", "ld.lld-19": fails, "ld.lld-20": fails}, []string{"ld.lld-20 failed"}},
		{"too old", "scan", map[string]string{"clang": `[ "$1" = --version ] && echo clang version 14.0.6`, "ld.lld": ""}, []string{"LLVM 14, which is too old"}},
		{"unknown chip", "scan", map[string]string{"clang": "echo \"error: invalid target ID 'gfx90a'\" >&2; exit 1", "ld.lld": ""}, []string{"does not know gfx90a"}},
		{"no output", "scan", map[string]string{"clang": "", "ld.lld": ""}, []string{"wrote no code object"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := withTools(t.Context(), t, c.fixture, c.scripts)
			for _, want := range c.want {
				if !diag.Has(err, diag.Tool) || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
		})
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := withTools(ctx, t, "scan", map[string]string{"clang": "", "ld.lld": ""}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Many kernels share runs of clang, and an entry point that a table names twice is compiled once.
func TestManyKernels(t *testing.T) {
	const kernels = 18
	var source strings.Builder
	source.WriteString("OpCapability Shader\nOpMemoryModel Logical GLSL450\n")
	for i := range kernels {
		source.WriteString("OpEntryPoint GLCompute %f \"k" + string(rune('a'+i)) + "\"\n")
	}
	source.WriteString("OpExecutionMode %f LocalSize 1 1 1\n%void = OpTypeVoid\n%t = OpTypeFunction %void\n%f = OpFunction %void None %t\n%l = OpLabel\nOpReturn\nOpFunctionEnd\n")
	entries := entriesOf(t, []byte(judge.Run(t, "spirv-as", judge.Write(t, "many.spvasm", []byte(source.String())), "-o", "-")))
	entries = append(entries, entries[0])
	module := lower.Module{Image: entries[0].Image}
	for i := range entries {
		module.Entries = append(module.Entries, &entries[i])
	}
	target, _ := amdgpu.ParseTarget("gfx90a")
	var reports [][2]int
	o := lower.Options{Target: target, Clang: judge.Tool(t, "clang-19"), Progress: func(done, total int) { reports = append(reports, [2]int{done, total}) }}
	if _, err := lower.Compile(t.Context(), []lower.Module{module}, o); err != nil {
		t.Fatal(err)
	}
	if entries[0].Image != entries[1].Image || entries[0].Image != entries[kernels].Image || entries[0].Image == entries[2].Image {
		t.Error("the kernels are not compiled in pairs")
	}
	if len(reports) != 1+kernels/2 || reports[len(reports)-1] != [2]int{kernels + 1, kernels + 1} {
		t.Errorf("progress went %v", reports)
	}
	judge.FindsKernels(t, judge.Write(t, "pair.hsaco", entries[2].Image.Data), "kc", "kd")
}
