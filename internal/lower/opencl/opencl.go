// Package opencl turns the LLVM IR that llvm-spirv makes of OpenCL kernels, which is
// for the SPIR target, into IR for AMDGPU and ROCm's device libraries.
//
// It rewrites the text that llvm-dis prints, which has one instruction a line. Whatever
// stands in quotes is taken out first and put back last, so that no name or string
// of the input is ever read as code.
//
// SPIR's private pointers are in address space 0, which is AMDGPU's generic one.
// They stay there, and LLVM works out later that they point to scratch memory.
package opencl

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

type adapter struct {
	quotes
	nodes    map[string]string // of metadata
	renamed  map[string]string
	exports  map[string]string // the kernel that each function is the body of
	locals   int
	declared map[string]bool
	// function is the one whose body is being read.
	function *function
	out      strings.Builder
}

// pattern compiles an expression on first use, which spares every other command's start.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var metadataNode = pattern(`(?m)^(!\d+) = (.*)$`)

// Adapt returns a module without a target, in which only the named kernels are exported.
func Adapt(text string, kernels []string) string {
	a := adapter{nodes: map[string]string{}, renamed: map[string]string{}, exports: map[string]string{}, declared: map[string]bool{}}
	text = a.hide(strings.ReplaceAll(text, `!"Debug Info Version", i32 3}`, `!"Debug Info Version", i32 0}`)) // which makes LLVM drop it
	for _, node := range metadataNode().FindAllStringSubmatch(text, -1) {
		a.nodes[node[1]] = node[2]
	}
	a.findBuiltIns(text)
	a.findKernels(text, kernels)
	a.declare(copyDeclaration)
	for line := range strings.SplitSeq(text, "\n") {
		a.adapt(line)
	}
	return a.restore(a.out.String())
}

func (a *adapter) write(format string, args ...any) { fmt.Fprintf(&a.out, format+"\n", args...) }

func (a *adapter) adapt(line string) {
	word, _, _ := strings.Cut(line, " ")
	line = a.rename(moveAddressSpaces(conventions.Replace(line)))
	switch {
	case word == ";", word == "target", word == "source_filename", strings.Contains(line, " @llvm.lifetime."):
	case word == "define":
		a.startFunction(line)
	case word == "}":
		a.function = nil
		a.write("}")
	case a.function != nil:
		a.instruction(line)
	case word == "declare":
		a.declare(line)
	case word == "attributes":
		// Nothing marks the functions that reach a barrier, so all count as such.
		a.write("%s", strings.Replace(hindrances().ReplaceAllString(line, ""), "{", "{ convergent", 1))
	case strings.HasPrefix(word, "@"):
		a.write("%s", variable(line))
	default:
		a.write("%s", line)
	}
}

var (
	conventions  = strings.NewReplacer(" spir_func ", " ", " spir_kernel ", " ")
	hindrances   = pattern(` (noinline|optnone)\b`)
	spaces       = strings.NewReplacer(" addrspace(4)", "", " addrspace(2)", " addrspace(4)")
	needlessCast = pattern(`addrspacecast( \(?ptr [^a ][^ ]* to ptr(?:$|[,)]))`)
)

func moveAddressSpaces(line string) string {
	if !strings.Contains(line, "addrspace") {
		return line
	}
	return respellLocalConstants(needlessCast().ReplaceAllString(spaces.Replace(line), "bitcast$1"))
}

var exported = pattern(`^(\S+ = )(?:common |linkonce_odr |weak_odr |dso_local )*((?:(?:local_)?unnamed_addr )?addrspace\((\d)\) )`)

// variable hides constants, which could clash in a link. Others stay for a launcher to find.
func variable(line string) string {
	match := exported().FindStringSubmatch(line)
	if match == nil || strings.HasPrefix(line, "@llvm.") {
		return line
	}
	linkage := "internal "
	if match[3] == "1" {
		linkage = "protected "
	}
	return match[1] + linkage + match[2] + line[len(match[0]):]
}
