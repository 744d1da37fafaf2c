package amdgpu

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/exelink/exelink/internal/judge"
)

// The fixture uses every encoding that a compiler commonly writes.
func TestInstructionsAgreeWithLLVM(t *testing.T) {
	line := regexp.MustCompile(`(?m)^\t(\S+).*// [0-9A-F]+: ((?:[0-9A-F]{8} ?)+)`)
	for _, chip := range []string{"gfx803", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1151", "gfx1200"} {
		t.Run(chip, func(t *testing.T) {
			t.Parallel()
			object := filepath.Join(t.TempDir(), "k.o")
			judge.Run(t, "clang-19", "-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa", "-mcpu="+chip, "-nogpulib", "-O2", "-c", judge.Testdata("amdgpu/kernels/encodings.cl"), "-o", object)
			target, _ := ParseTarget(chip)
			set := isaOf(target.Processor)
			matches := line.FindAllStringSubmatch(judge.Run(t, "llvm-objdump-19", "-d", object), -1)
			if len(matches) < 100 {
				t.Fatalf("only %d instructions", len(matches))
			}
			for _, m := range matches {
				var words []uint32
				for text := range strings.FieldsSeq(m[2]) {
					w, _ := strconv.ParseUint(text, 16, 32)
					words = append(words, uint32(w))
				}
				name, w := m[1], words[0]
				_, branches := set.branch(w)
				if size := set.size(w, append(words, 0)[1]); size != 4*len(words) || branches != (name == "s_branch" || strings.HasPrefix(name, "s_cbranch")) ||
					(w&sop1Opcode == set.getPC) != (name == "s_getpc_b64") || (w&sop1Opcode == set.swapPC) != (name == "s_swappc_b64") ||
					set.ends(w) != (name == "s_endpgm" || name == "s_branch" || name == "s_setpc_b64") {
					t.Errorf("%s: size %d, branch %v, end %v", m[0], size, branches, set.ends(w))
				}
			}
		})
	}
}
