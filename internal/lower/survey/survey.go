// Package survey finds out what an entry point uses, so that all that cannot be
// compiled is named in one message, before any work is done.
package survey

import (
	"maps"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/ir"
)

// EntryPoint returns the entry point that an entry stands for.
func EntryPoint(m *spv.Module, entry *ir.Entry) (*spv.EntryPoint, error) {
	for i := range m.EntryPoints {
		if point := &m.EntryPoints[i]; point.Name == entry.Name && point.Model.Stage() == entry.Stage {
			return point, nil
		}
	}
	return nil, diag.Errorf(diag.NotFound, "the module has no entry point %q; `exelink verify` lists what else is wrong", entry.Name)
}

// Walk visits each instruction that a function depends on, once. The operands of
// an instruction count only if visit returns true.
func Walk(m *spv.Module, function spv.ID, visit func(spv.Inst) bool) {
	seen, queue := map[spv.ID]bool{function: true}, []spv.ID{function}
	follow := func(in spv.Inst) {
		if !visit(in) {
			return
		}
		m.EachUse(in.At, in.End(), func(id spv.ID) {
			if def := m.Def(id); !seen[id] && (def.Op() == spv.OpFunction || def.Exists() && m.FunctionAt(def.At) == nil) {
				seen[id], queue = true, append(queue, id)
			}
		})
	}
	for i := 0; i < len(queue); i++ {
		if f := m.Function(queue[i]); f != nil {
			for in := range m.Body(f) {
				follow(in)
			}
		} else {
			follow(m.Def(queue[i]))
		}
	}
}

// Refusals is a set of features that cannot be compiled.
type Refusals map[string]bool

// Refuse adds a feature.
func (r Refusals) Refuse(feature string) { r[feature] = true }

// Err returns the error that names them all, or nil if there are none.
func (r Refusals) Err(entry string) error {
	if len(r) == 0 {
		return nil
	}
	return diag.Errorf(diag.Unsupported, "entry %q cannot be compiled for an AMD chip, since it uses %s; keep it as SPIR-V, leave it out with --drop, or build it without that",
		entry, strings.Join(slices.Sorted(maps.Keys(r)), ", "))
}

// families names the features that many instructions belong to.
var families = []struct{ word, feature string }{
	{"Heap", "descriptor heaps"},
	{"Image", "images"},
	{"Sampler", "images"},
	{"CooperativeMatrix", "cooperative matrices"},
	{"CooperativeVector", "cooperative vectors"},
	{"RayQuery", "ray queries"},
	{"AccelerationStructure", "ray queries"},
	{"PhysicalStorageBuffer", "buffer device addresses"},
	{"OpConvertUToPtr", "buffer device addresses"},
	{"OpConvertPtrToU", "buffer device addresses"},
	{"Untyped", "untyped pointers"},
	{"Tensor", "tensors"},
	{"Pipe", "pipes"},
	{"OpTypeQueue", "device-side enqueue"},
	{"OpTypeDeviceEvent", "device-side enqueue"},
}

// FeatureOf returns the family that a name from the specification belongs to, or the name.
func FeatureOf(name string) string {
	for _, f := range families {
		if strings.Contains(name, f.word) {
			return f.feature
		}
	}
	return name
}
