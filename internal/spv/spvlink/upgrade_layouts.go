package spvlink

import (
	"cmp"
	"slices"

	"github.com/exelink/exelink/internal/spv"
)

// withoutLocalLayouts gives Function and Private variables types without offsets and
// strides, which Vulkan allows them only up to version 1.4. Values keep their types,
// so each load and store of a whole aggregate gains an OpCopyLogical.
func withoutLocalLayouts(m *spv.Module) (*spv.Module, error) {
	if m.IsOpenCL() {
		return m, nil
	}
	l := unlayer{editor: newEditor(m), laidOut: make([]bool, m.Bound), twins: map[spv.ID]spv.ID{}, pointees: map[spv.ID]spv.ID{}}
	for _, a := range m.Annotations() {
		l.laidOut[a.Target] = l.laidOut[a.Target] || isLayout(a.Kind) && isAggregate(m.Def(a.Target))
	}
	for in := range m.Section(spv.Globals) {
		switch class := spv.StorageClass(in.Word(2)); {
		case isAggregate(in):
			m.EachUse(in.At, in.End(), func(part spv.ID) { l.laidOut[in.Result()] = l.laidOut[in.Result()] || l.laidOut[part] })
		case in.Op() == spv.OpTypePointer && (class == spv.StorageClassFunction || class == spv.StorageClassPrivate) && l.laidOut[in.Word(3)]:
			l.pointees[in.Result()] = l.twin(in.Word(3))
			l.setWord(in, 3, l.pointees[in.Result()])
		}
	}
	if !l.changed() {
		return m, nil
	}
	for in := range m.Instructions() {
		l.adapt(in)
	}
	return l.module()
}

func isLayout(d spv.Decoration) bool {
	return slices.Contains([]spv.Decoration{
		spv.DecorationOffset, spv.DecorationArrayStride, spv.DecorationMatrixStride, spv.DecorationRowMajor, spv.DecorationColMajor,
		spv.DecorationBlock, spv.DecorationBufferBlock,
	}, d)
}

func isAggregate(t spv.Inst) bool {
	return t.Op() == spv.OpTypeStruct || t.Op() == spv.OpTypeArray || t.Op() == spv.OpTypeRuntimeArray
}

type unlayer struct {
	*editor
	laidOut  []bool
	twins    map[spv.ID]spv.ID // of types and constants
	pointees map[spv.ID]spv.ID // of the pointer types that changed
}

// twin returns a copy without layout of a type, or of a constant of such a type.
func (l *unlayer) twin(id spv.ID) spv.ID {
	in := l.Def(id)
	if !l.laidOut[cmp.Or(in.Type(), id)] || l.twins[id] != 0 {
		return cmp.Or(l.twins[id], id)
	}
	l.twins[id] = l.newID()
	words := slices.Clone(in.Words)
	for i, role := range l.Roles[in.At:in.End()] {
		if role == spv.Use || role == spv.Result {
			words[i] = l.twin(words[i])
		}
	}
	l.insert(in.End(), in.Op(), words[1:]...)
	for _, name := range l.AppendNames(nil, id) {
		l.add(name.Op(), append([]uint32{l.twins[id]}, name.From(2)...)...)
	}
	return l.twins[id]
}

// pointee returns the type that a pointer will point at, and whether that is new.
func (l *unlayer) pointee(pointer spv.ID) (spv.ID, bool) {
	t := l.TypeOf(pointer)
	twin, changed := l.pointees[t.Result()]
	return cmp.Or(twin, t.Word(3)), changed
}

func (l *unlayer) adapt(in spv.Inst) {
	switch in.Op() {
	case spv.OpVariable:
		if _, changed := l.pointee(in.Result()); changed && len(in.Words) > 4 {
			l.setWord(in, 4, l.twin(in.Word(4)))
		}
	case spv.OpLoad:
		if t, changed := l.pointee(in.Word(3)); changed {
			loaded := l.newID()
			l.insert(in.At, spv.OpLoad, append([]uint32{t, loaded}, in.From(3)...)...)
			l.replace(in, spv.OpCopyLogical, in.Type(), in.Result(), loaded)
		}
	case spv.OpStore:
		if t, changed := l.pointee(in.Word(1)); changed {
			l.store(in, t, in.Word(2), in.From(3))
		}
	case spv.OpCopyMemory:
		to, toChanged := l.pointee(in.Word(1))
		if from, fromChanged := l.pointee(in.Word(2)); toChanged != fromChanged {
			loaded := l.newID()
			l.insert(in.At, spv.OpLoad, append([]uint32{from, loaded, in.Word(2)}, l.plainAccess(in)...)...)
			l.store(in, to, loaded, l.plainAccess(in))
		}
	}
}

// plainAccess returns those memory operands of an OpCopyMemory that suit both a load and a store.
func (l *unlayer) plainAccess(in spv.Inst) []uint32 {
	mask := spv.MemoryAccess(in.Word(3)) & (spv.MemoryAccessVolatile | spv.MemoryAccessAligned | spv.MemoryAccessNontemporal)
	if mask&spv.MemoryAccessAligned != 0 {
		return []uint32{uint32(mask), in.Word(4)}
	}
	return []uint32{uint32(mask)}
}

func (l *unlayer) store(in spv.Inst, t, value spv.ID, access []uint32) {
	converted := l.newID()
	l.insert(in.At, spv.OpCopyLogical, t, converted, value)
	l.replace(in, spv.OpStore, append([]uint32{in.Word(1), converted}, access...)...)
}
