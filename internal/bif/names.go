package bif

import (
	"slices"
	"strconv"
	"strings"

	"github.com/exelink/exelink/ir"
)

// The sections that exelink looks into.
const (
	TextSection  = ".text"
	SPIRVSection = ".spirv"
	TableSection = ".exelink" // what BIF has no field for; formats/acl owns its layout

	dataSection    = ".rodata"
	commentSection = ".comment"
	brigSection    = ".brig"
)

// SectionLabel precedes the name of a section where the IR lists it as an extra.
const SectionLabel = "section "

const (
	brigSymbol    = "__BRIG__"
	versionSymbol = "acl_version_string"
	optionsV2     = "__OpenCL_compile_options"
	optionsV3     = "__OpenCL_compiler_options"
)

func (f *File) optionsSymbol() string {
	if f.isVersion2() {
		return optionsV2
	}
	return optionsV3
}

// affix is what a symbol's name adds to a kernel's.
type affix struct{ prefix, suffix string }

func (a affix) around(name string) string { return a.prefix + name + a.suffix }

// cut strips one prefix and one suffix, no more: there are kernels named mask_kernel.
func (a affix) cut(symbol string) (name string, ok bool) {
	if len(symbol) <= len(a.prefix)+len(a.suffix) || !strings.HasPrefix(symbol, a.prefix) || !strings.HasSuffix(symbol, a.suffix) {
		return "", false
	}
	return symbol[len(a.prefix) : len(symbol)-len(a.suffix)], true
}

var (
	// linkage turns the name of an HSAIL kernel into the one that symbols use.
	linkage = affix{"&__OpenCL_", "_kernel"}

	metadataAffix = affix{"__OpenCL_", "_metadata"}
	kernelAffix   = affix{"__OpenCL_", "_kernel"}
	headerAffix   = affix{"__OpenCL_", "_header"}
	globalAffix   = affix{"__OpenCL_", "_global"}
	isaAffix      = affix{"__ISA_", "_binary"}
	isaNotesAffix = affix{"__ISA_", "_metadata"}
	headerV3Affix = affix{"__AMDIL_", "_header"}
)

// symbolKind is a family of symbols.
type symbolKind struct {
	affix
	section   string // where drivers put it
	perKernel bool
	debug     ir.DebugKind
}

var symbolKinds = []symbolKind{
	{metadataAffix, dataSection, true, ""},
	{kernelAffix, TextSection, true, ""},
	{headerAffix, dataSection, true, ""},
	{isaAffix, TextSection, true, ""},
	{isaNotesAffix, dataSection, true, ""},
	{headerV3Affix, ".internal", true, ""},
	{affix{"__OpenCL_", "_stub"}, TextSection, true, ""},
	{affix{"__X86_", "_barrier"}, ".cg", true, ""},
	{affix{"__AMDIL_", "_compiler_options"}, commentSection, true, ""},
	{affix{"__HSAIL_", "_compiler_options"}, commentSection, true, ""},
	{globalAffix, dataSection, false, ""},
	{affix{"__OpenCL_", "_amdil"}, ".amdil", false, ir.DebugSource},
	{affix{"__OpenCL_", "_fmetadata"}, dataSection, false, ir.DebugSource},
	{affix{"__AMDIL_", "_text"}, ".internal", false, ir.DebugSource},
	{affix{"__AMDIL_", "_binary"}, ".internal", false, ir.DebugSource},
	{affix{"__AMDIL_", "_fmetadata"}, ".internal", false, ir.DebugSource},
	{affix{"__ISA_", "_text"}, ".internal", false, ir.DebugSource},
	{affix{"__HSAIL_", "_text"}, ".cg", false, ir.DebugSource},
}

const statisticsSymbol = "__HSAIL__kernel_statistics"

// loneSymbols are those that a file has at most one of. AMD never published the
// names of the sections that are missing here.
var loneSymbols = map[string]symbolKind{
	optionsV2:                 {section: commentSection},
	optionsV3:                 {section: commentSection},
	"__OpenCL_linker_options": {section: commentSection},
	versionSymbol:             {section: commentSection},
	brigSymbol:                {section: brigSection, debug: ir.DebugSource},
	"__Loader_Map":            {section: ".cg", debug: ir.DebugSource},
	"__debugil_text":          {section: ".internal", debug: ir.DebugInfo},
	"__debugil_binary":        {section: ".internal", debug: ir.DebugInfo},
	"__debug_brig__":          {debug: ir.DebugInfo},
	"__debug_isa__":           {debug: ir.DebugInfo},
	statisticsSymbol:          {debug: ir.DebugInfo},
}

// kindOf returns a symbol's family and what its name holds, or a zero kind.
func kindOf(symbol string) (kind symbolKind, inner string) {
	for _, kind := range symbolKinds {
		if inner, ok := kind.cut(symbol); ok {
			return kind, inner
		}
	}
	return loneSymbols[symbol], ""
}

// globalNumber returns N for the symbol of constant data N.
func globalNumber(symbol string) (n uint32, ok bool) {
	inner, _ := globalAffix.cut(symbol)
	number, err := strconv.ParseUint(inner, 10, 32)
	return uint32(number), err == nil
}

// Role says what a section is for.
type Role struct {
	// Core is true of tables, code, metadata and options.
	Core bool
	// Debug is set if the section only describes the program as it was compiled.
	Debug ir.DebugKind
}

var sourceSections = []string{".source", ".llvmir", ".spir", SPIRVSection, brigSection, ".cg", ".astext", ".amdil", ".internal"}

// Roles returns the role of each section. One that it does not know has none.
func (f *File) Roles() map[*Section]Role {
	roles := make(map[*Section]Role, len(f.Sections))
	for _, s := range f.Sections {
		switch {
		case f.isTable(s) || slices.Contains([]string{TextSection, dataSection, commentSection, TableSection}, s.Name):
			roles[s] = Role{Core: true}
		case slices.Contains(sourceSections, s.Name):
			roles[s] = Role{Debug: ir.DebugSource}
		case isDWARF(s.Name) || s.Name == ".debugil":
			roles[s] = Role{Debug: ir.DebugInfo}
		}
	}
	for _, s := range f.Symbols {
		switch kind, _ := kindOf(s.Name); {
		case s.Section == nil:
		case kind.perKernel: // 3.x keeps some of what a launch needs among the IL
			roles[s.Section] = Role{Core: true}
		case roles[s.Section] == Role{}:
			roles[s.Section] = Role{Debug: kind.debug}
		}
	}
	return roles
}

func isDWARF(section string) bool { return strings.HasPrefix(section, ".debug_") }

// isIdentifier reports whether the driver can pass a kernel's name around, which
// it does in lists that spaces and colons divide.
func isIdentifier(name string) bool {
	for i, r := range name {
		if letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'; !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}
