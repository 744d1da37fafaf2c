package spv

import (
	"cmp"
	"slices"
	"sort"

	"github.com/exelink/exelink/ir"
)

// describeUnused gives entries the descriptors, push constants and specialization
// constants that none of them has reached.
//
// SPIR-V does not say whose those are. Each goes to the entry whose function has the
// nearest id below its own, which in a linked module is one of the input that it came from.
func (r *Reflector) describeUnused(entries []ir.Entry, reached func(ID) bool) error {
	var owners []int // indices of entries, by the id of their function
	declared := map[int]*ir.Entry{}
	function := func(entry int) ID { return r.m.EntryPoints[entry].Function }
	for in := range r.m.Section(Globals) {
		if len(entries) == 0 || !in.Op().IsSpecializable() && !isResource(in) || reached(in.Result()) {
			continue
		}
		if owners == nil {
			for i := range entries {
				owners = append(owners, i)
			}
			slices.SortStableFunc(owners, func(a, b int) int { return cmp.Compare(function(a), function(b)) })
		}
		above := sort.Search(len(owners), func(i int) bool { return function(owners[i]) > in.Result() })
		owner := owners[max(above-1, 0)]
		if declared[owner] == nil {
			declared[owner] = &ir.Entry{}
		}
		r.describeGlobal(declared[owner], in, 0)
	}
	for owner, e := range declared {
		sortLists(e)
		for i := range e.Resources {
			e.Resources[i].Unused = true
		}
		if len(e.Resources)+len(e.SpecConstants) > 0 {
			entries[owner].Unused = &ir.Unused{Resources: e.Resources, SpecConstants: e.SpecConstants}
		}
	}
	return r.err
}

func isResource(in Inst) bool {
	class := StorageClass(in.Word(3))
	return in.Op().IsVariable() && (class.hasDescriptors() || class == StorageClassPushConstant)
}

func (class StorageClass) hasDescriptors() bool {
	return class == StorageClassUniformConstant || class == StorageClassUniform || class == StorageClassStorageBuffer || class == StorageClassTileAttachmentQCOM
}
