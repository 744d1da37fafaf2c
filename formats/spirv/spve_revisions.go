package spirv

import (
	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/ir"
)

const spveIdentifier = "SPVE"

// spveSlots is the root table of one revision of SPVE.
type spveSlots struct {
	tag, names, subgroups, code, indices, modules, layout, values, locations, stages, sources flat.Slot
	count                                                                                     int
}

// newSPVESlots takes the fields of a revision in the order of its schema.
func newSPVESlots(fields ...string) spveSlots {
	slot := func(name string) flat.Slot {
		s := flat.Slot{Index: -1, Name: name}
		for i, field := range fields {
			if field == name {
				s.Index = i
			}
		}
		return s
	}
	return spveSlots{
		tag: slot("tag"), names: slot("entry_points"), subgroups: slot("subgroup_sizes"), code: slot("code"),
		indices: slot("shader_module_indices"), modules: slot("shader_modules"),
		layout: slot("pipeline_layout"), values: slot("specialization_info"),
		locations: slot("source_locations"), stages: slot("stage_locations"), sources: slot("source_files"),
		count: len(fields),
	}
}

var spveRevisions = map[ir.Format]spveSlots{
	SPVE201910: newSPVESlots("tag", "entry_points", "code", "pipeline_layout", "specialization_info"),
	SPVE202003: newSPVESlots("tag", "entry_points", "code", "specialization_info"),
	SPVE202011: newSPVESlots("entry_points", "code", "specialization_info"),
	SPVE202203: newSPVESlots("entry_points", "code"),
	SPVE202212: newSPVESlots("entry_points", "subgroup_sizes", "code"),
	SPVE202305: newSPVESlots("entry_points", "subgroup_sizes", "code", "source_locations"),
	SPVE202312: newSPVESlots("entry_points", "subgroup_sizes", "shader_module_indices", "shader_modules", "source_locations"),
	SPVE202403: newSPVESlots("entry_points", "subgroup_sizes", "shader_module_indices", "shader_modules", "source_locations", "stage_locations", "source_files"),
}

// probe reports whether a test holds for the root table without meeting damage.
// Reading a slot as the wrong type is damage, so each probe starts afresh.
func probe(data []byte, test func(root flat.Table) bool) bool {
	r, root := flat.Root(data, 0)
	return test(root) && r.Err() == nil
}

// identifySPVE goes by which slot holds the code. A damaged file counts as the
// revision that it most resembles, so that Decode can say where the damage is.
func identifySPVE(data []byte) ir.Format {
	first, third, sixth := spveRevisions[SPVE201910], spveRevisions[SPVE202011], spveRevisions[SPVE202305]
	hasCode := func(slot flat.Slot) bool {
		return probe(data, func(root flat.Table) bool { return spv.Is(root.Vector(slot, 4)) })
	}
	has := func(slot flat.Slot) bool { return probe(data, func(root flat.Table) bool { return root.Has(slot) }) }
	namesFirst := probe(data, func(root flat.Table) bool { return len(root.Strings(sixth.names)) > 0 })
	switch {
	case hasCode(third.code) && has(third.values):
		return SPVE202011
	case hasCode(third.code):
		return SPVE202203
	case namesFirst && hasCode(sixth.code):
		return SPVE202305
	case namesFirst:
		return SPVE202403
	case hasCode(first.code) && !has(first.values) && !probe(data, holdsLayout):
		return SPVE202003
	}
	return SPVE201910
}

// holdsLayout reports whether slot 3 is a layout, and not a table of values. Both
// start with a list of tables, but only a set's first field is a list too.
func holdsLayout(root flat.Table) bool {
	t := root.Table(spveRevisions[SPVE201910].layout)
	if t.Has(layoutRanges) || t.Has(layoutBufferSet) {
		return true
	}
	sets := t.Tables(layoutSets)
	lists := t.Exists() && len(sets) == 0
	for _, set := range sets {
		if set.Has(valueBits) {
			return false
		}
		set.Tables(setBindings)
		lists = lists || set.Has(setBindings)
	}
	return lists
}
