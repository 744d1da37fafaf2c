package spv

import (
	"slices"

	"github.com/exelink/exelink/internal/wire"
)

// Value is the value of a constant.
type Value struct {
	Type ID
	Bits uint64 // of a scalar, cut to its width; 1 for true
	// Parts holds the constituents of a composite. It is nil for a null pointer,
	// array, matrix or struct.
	Parts []Value
}

// Constants evaluates a module's constants under one set of specialization values.
// It remembers its results, so it is for one goroutine at a time.
type Constants struct {
	m      *Module
	values map[uint32]uint64
	known  map[ID]*Value // nil for a constant that cannot be evaluated
	depth  int
	budget wire.Budget
}

// maxDepth bounds the nesting of constants and of types. The specification allows
// structs 255 levels.
const maxDepth = 1024

// Evaluate returns an evaluator. The values are bit patterns by SpecId, and may be nil.
func (m *Module) Evaluate(values map[uint32]uint64) *Constants {
	return &Constants{m: m, values: values, known: map[ID]*Value{}, budget: wire.NewBudget(4 * len(m.Words))}
}

// With returns an evaluator for other values.
func (c *Constants) With(values map[uint32]uint64) *Constants {
	other := *c
	other.values, other.known = values, map[ID]*Value{}
	return &other
}

// WorkgroupSize returns the constant that overrides every entry point's LocalSize, or 0.
func (m *Module) WorkgroupSize() ID { return m.sizeFrom }

// IsWorkgroupSize reports whether a makes a constant the WorkgroupSize built-in.
// In OpenCL that built-in is a variable, which overrides nothing.
func (m *Module) IsWorkgroupSize(a *Annotation) bool {
	if a.Kind != DecorationBuiltIn || BuiltIn(a.Arg()) != BuiltInWorkgroupSize || a.Member != Whole {
		return false
	}
	def := m.Def(a.Target)
	return def.Type() != 0 && !def.Op().IsVariable()
}

// HasWorkgroups reports whether the stage runs in workgroups.
func (model ExecutionModel) HasWorkgroups() bool {
	switch model {
	case ExecutionModelGLCompute, ExecutionModelKernel, ExecutionModelTaskNV, ExecutionModelMeshNV, ExecutionModelTaskEXT, ExecutionModelMeshEXT:
		return true
	}
	return false
}

// Workgroup returns an entry point's workgroup size, or zeros if it has none.
func (c *Constants) Workgroup(e *EntryPoint) (size [3]uint32) {
	if !e.Model.HasWorkgroups() {
		return size
	}
	if v, ok := c.Value(c.m.sizeFrom); ok && len(v.Parts) == len(size) {
		return [3]uint32{uint32(v.Parts[0].Bits), uint32(v.Parts[1].Bits), uint32(v.Parts[2].Bits)}
	}
	for _, mode := range c.m.Modes(e.Function) {
		switch ExecutionMode(mode.Word(2)) {
		case ExecutionModeLocalSize:
			copy(size[:], mode.From(3))
		case ExecutionModeLocalSizeId:
			for i := range size {
				n, _ := c.Scalar(mode.Word(3 + i))
				size[i] = uint32(n)
			}
		}
	}
	return size
}

// Scalar returns the bits of a scalar constant.
func (c *Constants) Scalar(id ID) (uint64, bool) {
	v, ok := c.Value(id)
	return v.Bits, ok && v.Parts == nil
}

// Value returns the value of a constant. It fails for any other id, and for an
// expression whose result is undefined or depends on an address.
func (c *Constants) Value(id ID) (Value, bool) {
	in := c.m.Def(id)
	if in.Op() == OpConstant {
		return c.scalar(in.Type(), literal(in)), true
	}
	v, seen := c.known[id]
	if !seen && in.Exists() && c.depth < maxDepth {
		c.known[id] = nil // which also ends a cycle
		c.depth++
		if computed, ok := c.compute(in); ok {
			v, c.known[id] = &computed, &computed
		}
		c.depth--
	}
	if v == nil {
		return Value{}, false
	}
	return *v, true
}

// literal returns the default of a scalar constant.
func literal(in Inst) uint64 {
	if op := in.Op(); op == OpSpecConstantTrue || op == OpConstantTrue {
		return 1
	}
	return uint64(in.Word(3)) | uint64(in.Word(4))<<32
}

func (c *Constants) compute(in Inst) (Value, bool) {
	switch in.Op() {
	case OpConstantTrue, OpConstantFalse:
		return c.scalar(in.Type(), literal(in)), true
	case OpSpecConstantTrue, OpSpecConstantFalse, OpSpecConstant:
		bits := literal(in)
		if id, ok := c.m.Decoration(in.Result(), DecorationSpecId); ok {
			if given, ok := c.values[id]; ok {
				bits = given
			}
		}
		return c.scalar(in.Type(), bits), true
	case OpConstantNull, OpUndef:
		return c.null(in.Type()), true
	case OpConstantComposite, OpSpecConstantComposite:
		parts, ok := c.all(in.Operands())
		return Value{Type: in.Type(), Parts: parts}, ok
	case OpConstantCompositeReplicateEXT, OpSpecConstantCompositeReplicateEXT:
		part, ok := c.Value(in.Operand(0))
		n := c.length(c.m.Def(in.Type()))
		if !ok || !c.afford(n) {
			return Value{}, false
		}
		return Value{Type: in.Type(), Parts: slices.Repeat([]Value{part}, int(n))}, true
	case OpSpecConstantOp:
		return c.operation(in)
	}
	return Value{}, false
}

func (c *Constants) afford(parts uint64) bool {
	const cost = 40 // of a Value
	return parts < 1<<32 && c.budget.Spend("", cost*parts) == nil
}

func (c *Constants) all(ids []ID) ([]Value, bool) {
	values := make([]Value, len(ids))
	for i, id := range ids {
		var ok bool
		if values[i], ok = c.Value(id); !ok {
			return nil, false
		}
	}
	return values, true
}

// width returns the bits of a scalar type, and 1 for a boolean.
func (c *Constants) width(scalar ID) uint32 {
	if t := c.m.Def(scalar); t.Op() == OpTypeInt || t.Op() == OpTypeFloat {
		return min(max(t.Word(2), 1), 64)
	}
	return 1
}

func (c *Constants) scalar(t ID, bits uint64) Value {
	if c.m.Def(t).Op() == OpTypeBool {
		return Value{Type: t, Bits: min(bits, 1)}
	}
	return Value{Type: t, Bits: bits & (1<<c.width(t) - 1)}
}

func (c *Constants) null(t ID) Value {
	const longestVector = 16
	v := Value{Type: t}
	if def := c.m.Def(t); def.Op() == OpTypeVector && def.Word(3) <= longestVector {
		v.Parts = slices.Repeat([]Value{{Type: def.Word(2)}}, int(def.Word(3)))
	}
	return v
}

// length counts the constituents of a composite type.
func (c *Constants) length(t Inst) uint64 {
	switch t.Op() {
	case OpTypeVector, OpTypeMatrix:
		return uint64(t.Word(3))
	case OpTypeStruct:
		return uint64(len(t.Operands()))
	case OpTypeArray:
		n, _ := c.Scalar(t.Word(3))
		return n
	}
	return 0
}

func (c *Constants) part(v Value, i uint32) (Value, bool) {
	switch t := c.m.Def(v.Type); {
	case uint64(i) < uint64(len(v.Parts)):
		return v.Parts[i], true
	case v.Parts != nil || uint64(i) >= c.length(t):
		return Value{}, false
	case t.Op() == OpTypeStruct:
		return c.null(t.Operand(int(i))), true
	default:
		return c.null(t.Word(2)), true
	}
}

func (c *Constants) insert(object, into Value, path []uint32) (Value, bool) {
	if len(path) == 0 {
		return object, true
	}
	n := c.length(c.m.Def(into.Type))
	if uint64(path[0]) >= n || len(path) > maxDepth || !c.afford(n) {
		return Value{}, false
	}
	parts := make([]Value, n)
	for i := range parts {
		parts[i], _ = c.part(into, uint32(i))
	}
	var ok bool
	parts[path[0]], ok = c.insert(object, parts[path[0]], path[1:])
	return Value{Type: into.Type, Parts: parts}, ok
}

// operation evaluates an OpSpecConstantOp.
func (c *Constants) operation(in Inst) (Value, bool) {
	op, ids, literals := Op(in.Word(3)), in.From(4), []uint32(nil)
	if n := map[Op]int{OpCompositeExtract: 1, OpCompositeInsert: 2, OpVectorShuffle: 2}[op]; n > 0 && n <= len(ids) {
		ids, literals = ids[:n], ids[n:]
	}
	args, ok := c.all(ids)
	if !ok || len(args) == 0 || len(args) > 3 {
		return Value{}, false
	}
	result, last := Value{Type: in.Type()}, args[len(args)-1]
	switch t := c.m.Def(in.Type()); {
	case op == OpCompositeExtract:
		for i := 0; ok && i < len(literals); i++ {
			last, ok = c.part(last, literals[i])
		}
		return last, ok
	case op == OpCompositeInsert:
		return c.insert(args[0], last, literals)
	case op == OpVectorShuffle:
		for _, i := range literals {
			from := args[0]
			if n := uint32(len(from.Parts)); i >= n {
				from, i = last, i-n
			}
			part, _ := c.part(from, i) // the index 0xffffffff leaves a component undefined
			result.Parts = append(result.Parts, Value{Type: t.Word(2), Bits: part.Bits})
		}
		return result, true
	case op == OpSelect && args[0].Parts == nil && len(args) == 3:
		return args[2-min(args[0].Bits, 1)], true
	case t.Op() == OpTypeVector && c.afford(uint64(t.Word(3))):
		for i := uint32(0); ok && i < t.Word(3); i++ {
			var lane Value
			lane, ok = c.lane(op, t.Word(2), args, i)
			result.Parts = append(result.Parts, lane)
		}
		return result, ok
	}
	return c.fold(op, in.Type(), args)
}

func (c *Constants) lane(op Op, t ID, vectors []Value, i uint32) (Value, bool) {
	args := make([]Value, len(vectors))
	for j, v := range vectors {
		var ok bool
		if args[j], ok = c.part(v, i); !ok {
			return Value{}, false
		}
	}
	return c.fold(op, t, args)
}
