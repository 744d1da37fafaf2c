package dwarf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/exelink/exelink/internal/judge"
)

func TestCompilerFlags(t *testing.T) {
	for _, flags := range []string{
		"-gdwarf-2", "-gdwarf-3", "-gdwarf-4 -O0", "-gdwarf-5 -O0", "-gline-tables-only",
		"-gdwarf-4 -gdwarf64 -gpubnames -gdwarf-aranges", "-gdwarf-5 -gdwarf64 -gpubnames -ffunction-sections",
		"-gdwarf-4 -ggnu-pubnames -fdebug-macro", "-gdwarf-5 -fdebug-macro", "-gdwarf-4 -fdebug-macro -mllvm -use-gnu-debug-macro",
		"-gdwarf-5 -cl-std=clc++ -fdebug-types-section -gpubnames", "-gdwarf-5 -fdebug-info-for-profiling",
	} {
		t.Run(flags, func(t *testing.T) {
			a, b := linked(t, compile(t, "a", strings.Fields(flags)...)), linked(t, compile(t, "b", strings.Fields(flags)...))
			merged := layout{drop: []string{"a_first", "b_middle"}}.merge(t, a, b)
			checkWithLLVM(t, merged, functionsOf(t, a, b))
			for _, option := range []string{"--debug-macro", "--debug-gnu-pubnames", "--debug-pubtypes"} {
				want := slices.Concat(namesIn(t, a, option), namesIn(t, b, option))
				if got := namesIn(t, merged, option); !slices.Equal(got, want) {
					t.Errorf("%s has %d names, which differ from the inputs' %d", option, len(got), len(want))
				}
			}
		})
	}
}

func TestFunctionsWithRangeLists(t *testing.T) {
	s := linked(t, compile(t, "a", "-gdwarf-5", "-mllvm", "-minimize-addr-in-v5=Ranges"))
	for _, l := range layouts {
		checkWithGo(t, l.merge(t, fixture(t, "v4"), s), fixture(t, "v4"), s)
	}
}

// Link-time optimisation makes units that refer into one another, and share
// their abbreviations and tables.
func TestUnitsThatShare(t *testing.T) {
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		s := linked(t, compile(t, "a", version, "-flto", "-cl-std=clc++"), compile(t, "b", version, "-flto", "-cl-std=clc++"), "--plugin-opt=mcpu=gfx90a")
		if !strings.Contains(judge.Run(t, "llvm-dwarfdump-19", "--debug-abbrev", s.write(t)), "DW_FORM_ref_addr") {
			t.Fatal("no unit refers to another")
		}
		other := fixture(t, "v5")
		checkWithLLVM(t, layouts["no first"].merge(t, other, s), functionsOf(t, other, s))
	}
}

// assembled returns two functions with the DWARF that an assembler makes up.
func assembled(t *testing.T, version string) sample {
	var text string
	for _, name := range []string{"asm_first", "asm_last"} {
		text += strings.ReplaceAll(".globl F\n.p2align 8\n.type F,@function\nF:\ns_nop 0\n\ns_endpgm\n.size F,.-F\n", "F", name)
	}
	source := judge.Write(t, "hand.s", []byte(text))
	judge.Run(t, "clang-19", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", version, "-fdebug-compilation-dir=/home/builder/project", "-c", source, "-o", source+".o")
	return linked(t, source+".o")
}

func TestAssembled(t *testing.T) {
	for _, version := range []string{"-gdwarf-2", "-gdwarf-4", "-gdwarf-5"} {
		s, other := assembled(t, version), fixture(t, "v4")
		for _, l := range layouts {
			merged := l.merge(t, other, s)
			checkWithGo(t, merged, other, s)
			judge.Run(t, "llvm-dwarfdump-19", "--verify", merged.write(t))
		}
	}
}

func TestSplitDWARF(t *testing.T) {
	s := linked(t, compile(t, "a", "-gdwarf-5", "-gsplit-dwarf"))
	f := s.functions["a_last"]
	sections, notices, _ := Merge([]Input{s.input(Span{0, 1 << 20, 0x4000})})
	slid := sample{name: "slid", sections: flatten(sections), functions: map[string]extent{"a_last": {f.start + 0x4000, f.end + 0x4000}}}
	ask := func(s sample) string {
		return judge.Run(t, "llvm-symbolizer-19", "--obj="+s.write(t), fmt.Sprint(s.functions["a_last"].start+80))
	}
	if want, got := ask(s), ask(slid); got != want || !strings.Contains(want, "mix") || len(notices) > 0 {
		t.Errorf("got %q and %+v, want %q", got, notices, want)
	}
	inputs, _ := layouts["no middle"].place([]sample{s})
	if sections, notices, _ := Merge(inputs); len(sections) > 0 || len(notices) != 1 {
		t.Errorf("the .dwo file would describe the wrong code, yet %d sections are kept with the notices %+v", len(sections), notices)
	}
}

func namesIn(t *testing.T, s sample, option string) []string {
	return regexp.MustCompile(`macro: .*|".*"`).FindAllString(judge.Run(t, "llvm-dwarfdump-19", option, s.write(t)), -1)
}

func TestWhatOtherLinkersDo(t *testing.T) {
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		t.Run(version, func(t *testing.T) {
			// lld collects the unused function, and leaves its tombstones.
			several := linked(t, "--gc-sections", "--compress-debug-sections=zstd",
				compile(t, "a", version, "-ffunction-sections", "-DUNUSED"), compile(t, "b", version))
			zlib := linked(t, "--compress-debug-sections=zlib", compile(t, "c", version))
			merged := layout{drop: []string{"a_last", "b_first"}}.merge(t, zlib, several)
			checkWithGo(t, merged, zlib, several)
			checkWithLLVM(t, merged, functionsOf(t, zlib, several))
		})
	}
}
