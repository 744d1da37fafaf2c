package spv

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// Reflect returns a module's target, and an entry for each of its entry points.
// Entry.Image is left nil.
func Reflect(data []byte) (target string, entries []ir.Entry, err error) {
	m, err := Parse(data)
	if err != nil {
		return "", nil, err
	}
	entries, err = NewReflector(m, nil).Entries()
	return m.Target(), entries, err
}

// Stage returns the IR's name for the model.
func (model ExecutionModel) Stage() ir.Stage {
	switch model {
	case ExecutionModelGLCompute:
		return ir.Compute
	case ExecutionModelTaskNV:
		return "task_nv"
	case ExecutionModelMeshNV:
		return "mesh_nv"
	}
	return ir.Stage(snakeCase(model.String()))
}

// StageFlag returns the model's VkShaderStageFlagBits, or 0 if Vulkan lacks it.
func (model ExecutionModel) StageFlag() uint32 {
	switch {
	case model <= ExecutionModelGLCompute:
		return 1 << model
	case model == ExecutionModelTaskNV || model == ExecutionModelTaskEXT:
		return 0x40
	case model == ExecutionModelMeshNV || model == ExecutionModelMeshEXT:
		return 0x80
	case model >= ExecutionModelRayGenerationKHR && model <= ExecutionModelCallableKHR:
		return [...]uint32{0x100, 0x1000, 0x200, 0x400, 0x800, 0x2000}[model-ExecutionModelRayGenerationKHR]
	}
	return 0
}

// SpecConstants returns the SpecId decorations of the module's constants.
func (m *Module) SpecConstants() []*Annotation {
	var all []*Annotation
	for i := range m.Annotations() {
		if a := &m.Annotations()[i]; a.Kind == DecorationSpecId && a.Member == Whole && m.Def(a.Target).Op().IsSpecializable() {
			all = append(all, a)
		}
	}
	return all
}

// SpecSize returns how many bytes a launcher must give for a constant.
func (m *Module) SpecSize(constant ID) uint32 { return scalarSize(m.TypeOf(constant)) }

// Reflector describes the entry points of a module under one set of specialization
// values. It is for one goroutine at a time.
type Reflector struct {
	forms
	reach  *Reach
	blocks map[ID]ir.Access // what all members of a block agree on
	output wire.Budget
}

// NewReflector returns a reflector. The values are bit patterns by SpecId, and may be nil.
func NewReflector(m *Module, values map[uint32]uint64) *Reflector {
	return &Reflector{
		forms:  forms{Constants: m.Evaluate(values), described: map[formKey]*form{}},
		reach:  NewReach(m),
		blocks: map[ID]ir.Access{},
		output: wire.NewBudget(4 * len(m.Words)),
	}
}

// With returns a reflector for other values, which shares what does not depend on them.
func (r *Reflector) With(values map[uint32]uint64) *Reflector {
	other := *r
	other.forms = forms{Constants: r.Constants.With(values), described: map[formKey]*form{}}
	return &other
}

// TypeName spells a type for a message.
func (r *Reflector) TypeName(id ID) string {
	t := r.of(id, true)
	name := t.name
	if def := r.m.Def(id); def.Op() == OpTypePointer {
		t = r.of(def.Word(3), false)
		name = StorageClass(def.Word(2)).String() + " pointer to " + t.name
	}
	for _, n := range t.lengths {
		name += fmt.Sprintf("[%d]", n)
	}
	return name
}

// Entries describes every entry point, and what none of them uses.
func (r *Reflector) Entries() ([]ir.Entry, error) {
	entries, shares := make([]ir.Entry, len(r.m.EntryPoints)), []*Reflector{r}
	if len(r.m.Words) > manyWords && len(entries) > 1 {
		other := r.With(r.values)
		other.reach, other.blocks = r.reach.another(), map[ID]ir.Access{}
		shares = append(shares, other)
	}
	describe := func(share int) (err error) {
		for i := share * len(entries) / len(shares); err == nil && i < (share+1)*len(entries)/len(shares); i++ {
			entries[i], err = shares[share].Entry(&r.m.EntryPoints[i])
		}
		return err
	}
	if err := parallel.Each(len(shares), describe); err != nil {
		return nil, err
	}
	first, last := shares[0].reach.walked, shares[len(shares)-1].reach.walked
	if err := r.describeUnused(entries, func(id ID) bool { return first[id]|last[id] != 0 }); err != nil {
		return nil, err
	}
	return entries, nil
}

// Entry describes what an entry point uses.
func (r *Reflector) Entry(point *EntryPoint) (ir.Entry, error) {
	reached, err := r.reach.From(point)
	if err != nil {
		return ir.Entry{}, err
	}
	e := ir.Entry{Name: point.Name, Stage: point.Model.Stage(), Workgroup: r.Workgroup(point)}
	r.describeGlobals(&e, reached, point.Model.StageFlag())
	e.Resources = joinAliases(e.Resources)
	if point.Model == ExecutionModelKernel {
		e.Resources = append(e.Resources, r.arguments(r.m.Function(point.Function))...)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(point.Interface))) {
		switch v := r.m.Def(id); {
		case !v.Op().IsVariable():
		case StorageClass(v.Word(3)) == StorageClassInput:
			e.Inputs = append(e.Inputs, r.variable(v))
		case StorageClass(v.Word(3)) == StorageClassOutput:
			e.Outputs = append(e.Outputs, r.variable(v))
		}
	}
	slices.SortStableFunc(e.Inputs, compareLocations)
	slices.SortStableFunc(e.Outputs, compareLocations)
	return e, r.err
}

// compareLocations gives an order that does not depend on ids, with built-ins last.
func compareLocations(a, b ir.Field) int {
	return cmp.Or(cmp.Compare(a.BuiltIn, b.BuiltIn), cmp.Compare(a.Location, b.Location), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
}

func (r *Reflector) describeGlobals(e *ir.Entry, ids []ID, stages uint32) {
	for _, id := range ids {
		r.describeGlobal(e, r.m.Def(id), stages)
	}
	sortLists(e)
}

func sortLists(e *ir.Entry) {
	slices.SortStableFunc(e.Resources, func(a, b ir.Resource) int {
		if a.Descriptor && !b.Descriptor {
			return -1
		} else if b.Descriptor && !a.Descriptor {
			return 1
		}
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding))
	})
	slices.SortStableFunc(e.SpecConstants, func(a, b ir.SpecConstant) int { return cmp.Compare(a.ID, b.ID) })
	e.SpecConstants = slices.CompactFunc(e.SpecConstants, func(a, b ir.SpecConstant) bool { return a.ID == b.ID })
}

func (r *Reflector) describeGlobal(e *ir.Entry, in Inst, stages uint32) {
	if in.Op().IsSpecializable() {
		if id, ok := r.m.Decoration(in.Result(), DecorationSpecId); ok {
			e.SpecConstants = append(e.SpecConstants, r.specConstant(in, id))
		}
	}
	if !in.Op().IsVariable() {
		return
	}
	switch class := StorageClass(in.Word(3)); {
	case class.hasDescriptors():
		if d, ok := r.descriptor(in); ok {
			d.Stages = stages
			e.Resources = append(e.Resources, d)
		}
	case class == StorageClassPushConstant:
		push := r.pushConstants(in)
		push.Stages = stages
		e.Resources = append(e.Resources, push)
	case class == StorageClassWorkgroup:
		v := r.variable(in)
		if r.m.Decorated(r.pointee(in).element.Result(), DecorationBlock) {
			e.FixedShared = max(e.FixedShared, v.Size) // such blocks overlay each other
		} else {
			v.Offset = saturate(wire.Align(uint64(e.FixedShared), uint64(r.pointee(in).align)))
			e.FixedShared = saturate(uint64(v.Offset) + uint64(v.Size))
		}
		e.Shared = append(e.Shared, v)
	}
}

func (r *Reflector) specConstant(in Inst, id uint32) ir.SpecConstant {
	t := r.m.Def(in.Type())
	c := ir.SpecConstant{ID: id, Name: r.name(in.Result()), Type: scalarName(t), Size: scalarSize(t), Default: r.scalar(in.Type(), literal(in)).Bits}
	c.Value, _ = r.Scalar(in.Result())
	_, c.Overridden = r.values[id]
	return c
}

// name returns the debug name of something that is about to be reported.
func (r *Reflector) name(id ID) string {
	name := r.m.Name(id)
	r.charge(1 + uint64(len(name))/64)
	return name
}

// charge counts fields of output, which shared types and variables can multiply.
func (r *Reflector) charge(fields uint64) {
	const cost = 32
	if err := r.output.Spend("the blocks of the SPIR-V entry points", cost*fields); r.err == nil {
		r.err = err
	}
}

// pointee describes what a variable holds.
func (r *Reflector) pointee(v Inst) *form {
	if v.Op() == OpUntypedVariableKHR {
		return r.of(v.Word(4), true)
	}
	return r.of(r.m.Def(v.Type()).Word(3), true)
}

func (r *Reflector) variable(v Inst) ir.Field {
	t := r.pointee(v)
	r.charge(t.weight)
	field := t.field(r.name(v.Result()))
	r.locate(&field, v.Result(), Whole)
	return field
}
