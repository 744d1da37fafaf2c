package spirv

import (
	"slices"

	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/internal/spv/layout"
	"github.com/exelink/exelink/ir"
)

// SPVE and VKE1 describe a descriptor set with the same tables.
var (
	setBindings   = flat.Slot{Index: 0, Name: "bindings"}
	bindingNumber = flat.Slot{Index: 0, Name: "binding"}
	bindingType   = flat.Slot{Index: 1, Name: "descriptor_type"}
	bindingCount  = flat.Slot{Index: 2, Name: "descriptor_count"}
	bindingStages = flat.Slot{Index: 3, Name: "stage_flags"}

	layoutSets      = flat.Slot{Index: 0, Name: "descriptor_set_layouts"}
	layoutRanges    = flat.Slot{Index: 1, Name: "push_constant_ranges"}
	layoutBufferSet = flat.Slot{Index: 2, Name: "buffer_binding_set"}

	rangeStages = flat.Slot{Index: 0, Name: "stage_flags"}
	rangeOffset = flat.Slot{Index: 1, Name: "offset"}
	rangeSize   = flat.Slot{Index: 2, Name: "size"}
)

func readSets(owner flat.Table, slot flat.Slot) [][]layout.Binding {
	var sets [][]layout.Binding
	for _, set := range owner.Tables(slot) {
		var bindings []layout.Binding
		for _, t := range set.Known("DescriptorSetLayoutDef", 1).Tables(setBindings) {
			t.Known("DescriptorSetLayoutBindingDef", 4)
			bindings = append(bindings, layout.Binding{Number: t.U32(bindingNumber), Type: t.U32(bindingType), Count: t.U32(bindingCount), Stages: t.U32(bindingStages)})
		}
		sets = append(sets, bindings)
	}
	return sets
}

func writeSets(b *flat.Builder, sets [][]layout.Binding) flat.Ref {
	return flat.List(b, sets, func(bindings []layout.Binding) flat.Ref {
		return b.Table(setBindings.Ref(flat.List(b, bindings, func(d layout.Binding) flat.Ref {
			return b.Table(bindingNumber.U32(d.Number), bindingType.U32(d.Type), bindingCount.U32(d.Count), bindingStages.U32(d.Stages))
		})))
	})
}

func readSPVELayout(t flat.Table) layout.Pipeline {
	t.Known("VkPipelineLayoutDef", 3)
	p := layout.Pipeline{Sets: readSets(t, layoutSets), Positional: true, BufferSet: t.U32(layoutBufferSet)}
	for _, span := range t.Tables(layoutRanges) {
		span.Known("VkPushConstantRangeDef", 3)
		p.Ranges = append(p.Ranges, layout.Range{Stages: span.U32(rangeStages), Offset: span.U32(rangeOffset), Size: span.U32(rangeSize)})
	}
	if len(p.Sets) > layout.MaxSets {
		t.Failf(layoutSets, "no device binds %d sets", len(p.Sets))
	}
	return p
}

// writeSPVELayout writes the ranges even if there are none: that slot tells this
// table from the one that took its place in the next revision.
func writeSPVELayout(b *flat.Builder, p *layout.Pipeline) flat.Ref {
	ranges := flat.List(b, p.Ranges, func(span layout.Range) flat.Ref {
		return b.Table(rangeStages.U32(span.Stages), rangeOffset.U32(span.Offset), rangeSize.U32(span.Size))
	})
	return b.Table(layoutSets.Ref(writeSets(b, p.Sets)), layoutRanges.Ref(ranges), layoutBufferSet.U32(p.BufferSet))
}

// newBuilder adds room for empty descriptor sets, of which the IR lists nothing.
func newBuilder(x *ir.Executable, sets int) (*flat.Builder, error) {
	const table = 32
	padded := *x
	padded.Sources = slices.Concat(x.Sources, []ir.Source{{Content: make([]byte, table*sets)}})
	return iree.NewBuilder(&padded)
}
