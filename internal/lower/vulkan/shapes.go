package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/internal/wire"
)

// shape is a SPIR-V type.
type shape struct {
	id      spv.ID
	op      spv.Op
	scalar  llvm.Type // of a number, a bool or a pointer, and of what a vector or a matrix holds
	element *shape    // of a vector, a matrix or an array, and what a pointer is to
	length  uint64
	members []member
	class   spv.StorageClass // of a pointer

	scalars uint64 // how many a value has
	// size and align are for memory whose layout the module leaves open.
	size, align uint64
}

type member struct {
	*shape
	first  uint64 // among the struct's scalars
	offset uint64 // where the layout is open
}

// huge caps sizes and counts, so that they cannot overflow.
const huge = 1 << 31

var nothing = &shape{op: spv.OpTypeVoid, align: 1}

var addressSpaces = map[spv.StorageClass]llvm.Type{
	spv.StorageClassStorageBuffer: llvm.Global,
	spv.StorageClassUniform:       llvm.Global,
	spv.StorageClassWorkgroup:     llvm.Shared,
	spv.StorageClassFunction:      llvm.Private,
	spv.StorageClassPrivate:       llvm.Private,
	spv.StorageClassInput:         llvm.Private,
	spv.StorageClassPushConstant:  llvm.Private,
}

func isDescriptor(class spv.StorageClass) bool { return addressSpaces[class] == llvm.Global }

// scalarType returns "" for a number that the chip does not have.
func scalarType(in spv.Inst) llvm.Type {
	switch {
	case in.Op() == spv.OpTypeInt:
		return map[uint32]llvm.Type{8: llvm.I8, 16: llvm.I16, 32: llvm.I32, 64: llvm.I64}[in.Word(2)]
	case len(in.Words) > 3: // another encoding, such as bfloat16
		return ""
	}
	return map[uint32]llvm.Type{16: llvm.F16, 32: llvm.F32, 64: llvm.F64}[in.Word(2)]
}

func (c *compiler) shapeOf(id spv.ID) *shape {
	if s := c.shapes[id]; s != nil {
		return s
	}
	if !c.descend() {
		return nothing
	}
	defer c.ascend()
	s := c.newShape(c.module.Def(id))
	if c.err != nil {
		return nothing
	}
	c.shapes[id] = s
	return s
}

func (c *compiler) newShape(in spv.Inst) *shape {
	s := &shape{id: in.Result(), op: in.Op(), align: 1}
	switch s.op {
	case spv.OpTypeVoid:
	case spv.OpTypeBool:
		s.setScalar(llvm.Bool)
	case spv.OpTypeInt, spv.OpTypeFloat:
		s.setScalar(scalarType(in))
	case spv.OpTypePointer:
		s.class, s.element = spv.StorageClass(in.Word(2)), c.shapeOf(in.Word(3))
		s.setScalar(addressSpaces[s.class])
		if s.scalar == "" {
			c.invalid("a %v pointer is to plain data", s.class)
		}
	case spv.OpTypeVector, spv.OpTypeMatrix:
		s.setElements(c.shapeOf(in.Word(2)), uint64(in.Word(3)))
		s.scalar = s.element.scalar
		if s.length < 2 || s.length > 16 || s.op == spv.OpTypeVector && !s.element.isScalar() || s.op == spv.OpTypeMatrix && s.element.op != spv.OpTypeVector {
			c.invalid("%%%d is a malformed vector or matrix type", s.id)
		}
	case spv.OpTypeArray:
		s.setElements(c.shapeOf(in.Word(2)), c.number(in.Word(3)))
	case spv.OpTypeRuntimeArray:
		s.setElements(c.shapeOf(in.Word(2)), 0)
	case spv.OpTypeStruct:
		for _, id := range in.From(2) {
			s.addMember(c.shapeOf(id))
		}
		s.size = wire.Align(s.size, s.align)
	default:
		c.invalid("%%%d is not a type of data", s.id)
	}
	return s
}

// stored returns the type that t has in memory.
func stored(t llvm.Type) llvm.Type {
	if t == llvm.Bool {
		return llvm.I32
	}
	return t
}

func bytesOf(t llvm.Type) uint64 { return uint64(stored(t).Bits() / 8) }

func (s *shape) setScalar(t llvm.Type) {
	s.scalar, s.scalars, s.size, s.align = t, 1, bytesOf(t), bytesOf(t)
}

func (s *shape) setElements(element *shape, length uint64) {
	s.element, s.length, s.align = element, min(length, huge), element.align
	s.scalars, s.size = min(s.length*element.scalars, huge), min(s.length*element.size, huge)
}

func (s *shape) addMember(m *shape) {
	offset := wire.Align(s.size, m.align)
	s.members = append(s.members, member{m, s.scalars, offset})
	s.scalars, s.size, s.align = min(s.scalars+m.scalars, huge), min(offset+m.size, huge), max(s.align, m.align)
}

func (s *shape) isScalar() bool {
	return s.op == spv.OpTypeBool || s.op == spv.OpTypeInt || s.op == spv.OpTypeFloat || s.op == spv.OpTypePointer
}

// parts returns how many members or elements s has.
func (s *shape) parts() uint64 { return s.length + uint64(len(s.members)) }

// part returns a member or an element, and where its scalars start among those of s.
func (c *compiler) part(s *shape, i uint64) (*shape, uint64) {
	switch {
	case i >= s.parts():
		c.invalid("type %%%d has no part %d", s.id, i)
		return nothing, 0
	case s.op == spv.OpTypeStruct:
		return s.members[i].shape, s.members[i].first
	}
	return s.element, i * s.element.scalars
}

// eachScalar visits the scalars of s, each with its offset where the layout is open.
func (c *compiler) eachScalar(s *shape, visit func(t llvm.Type, offset uint64)) {
	open := location{shape: s}
	c.walk(open, func(l location) { visit(l.shape.scalar, l.offset) })
}
