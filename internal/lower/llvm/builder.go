// Package llvm writes one function of LLVM IR as text. It knows only scalars and
// pointers, and it never asks for fast math, wrapping flags or bounds, so no
// instruction that it writes lets the optimizer assume anything.
package llvm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Builder collects a function's instructions and the declarations that they need.
type Builder struct {
	// Mismatch describes the first instruction whose operands had the wrong types.
	Mismatch string
	// Count is the number of instructions so far.
	Count int

	prologue, body strings.Builder
	out            *strings.Builder
	names          int
	declarations   map[string]bool
}

// NewBuilder returns a builder whose instructions go into the function's first block.
func NewBuilder() *Builder {
	b := &Builder{declarations: map[string]bool{}}
	b.out = &b.body
	return b
}

// Hoist puts what emit writes, which must not branch, before everything else.
func (b *Builder) Hoist(emit func()) {
	before := b.out
	b.out = &b.prologue
	emit()
	b.out = before
}

// Declare adds a line outside the function, once.
func (b *Builder) Declare(format string, args ...any) {
	b.declarations[fmt.Sprintf(format, args...)] = true
}

// Function is a finished function, with what it needs declared.
type Function struct {
	Definition   string
	declarations map[string]bool
}

// Finish returns the function, given its definition up to the brace.
func (b *Builder) Finish(signature string) Function {
	return Function{signature + " {\n" + b.prologue.String() + b.body.String() + "}\n", b.declarations}
}

// Module returns the text of a module that holds the functions.
func Module(functions ...Function) string {
	declarations, definitions := map[string]bool{}, make([]string, len(functions))
	for i, f := range functions {
		maps.Copy(declarations, f.declarations)
		definitions[i] = f.Definition
	}
	return strings.Join(append(slices.Sorted(maps.Keys(declarations)), definitions...), "\n")
}

// Do writes an instruction that has no result.
func (b *Builder) Do(format string, args ...any) {
	b.Count++
	b.out.WriteString("  ")
	fmt.Fprintf(b.out, format, args...)
	b.out.WriteByte('\n')
}

// Compute writes an instruction, and returns its result.
func (b *Builder) Compute(t Type, format string, args ...any) Value {
	v := b.Named(t, "%v"+b.fresh())
	b.Do("%s = %s", v.text, fmt.Sprintf(format, args...))
	return v
}

func (b *Builder) fresh() string {
	b.names++
	return strconv.Itoa(b.names)
}

func (b *Builder) expect(ok bool, instruction string, operands ...Value) {
	if ok || b.Mismatch != "" {
		return
	}
	b.Mismatch = instruction + " does not apply to"
	for _, v := range operands {
		b.Mismatch += " " + string(v.Type)
	}
}

// Call calls an intrinsic, and declares it.
func (b *Builder) Call(result Type, name string, args ...Value) Value {
	types, operands := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		types[i], operands[i] = string(arg.Type), arg.String()
	}
	b.Declare("declare %s @llvm.%s(%s)", result, name, strings.Join(types, ", "))
	call := fmt.Sprintf("call %s @llvm.%s(%s)", result, name, strings.Join(operands, ", "))
	if result == Void {
		b.Do("%s", call)
		return Value{}
	}
	return b.Compute(result, "%s", call)
}

// Label names a block.
type Label string

// NewLabel returns the name of a block that is yet to start.
func (b *Builder) NewLabel() Label { return Label("b" + b.fresh()) }

// Start begins a block. The one before must have ended.
func (b *Builder) Start(l Label) { b.out.WriteString(string(l) + ":\n") }

// Jump ends a block.
func (b *Builder) Jump(to Label) { b.Do("br label %%%s", to) }

// Branch ends a block with a choice.
func (b *Builder) Branch(condition Value, yes, no Label) {
	b.expect(condition.Type == Bool, "br", condition)
	b.Do("br %s, label %%%s, label %%%s", condition, yes, no)
}

// Quote returns any text as a quoted name or string.
func Quote(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%02X`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
