package spirv

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/ir"
)

var (
	valueList = flat.Slot{Index: 0, Name: "map_entries"}
	valueID   = flat.Slot{Index: 0, Name: "constant_id"}
	valueBits = flat.Slot{Index: 1, Name: "uint32_value"}
)

// valueTable is the one table of 32-bit specialization values of an early SPVE.
type valueTable map[uint32]uint32

func readValues(t flat.Table) valueTable {
	values := valueTable{}
	for _, entry := range t.Known("VkSpecializationInfoDef", 1).Tables(valueList) {
		id, bits := entry.Known("VkSpecializationMapEntryDef", 2).U32(valueID), entry.U32(valueBits)
		if old, seen := values[id]; seen && old != bits {
			entry.Failf(valueID, "constant %d is set to both %d and %d", id, old, bits)
		}
		values[id] = bits
	}
	return values
}

func (t valueTable) byID() map[uint32]uint64 {
	wide := make(map[uint32]uint64, len(t))
	for id, bits := range t {
		wide[id] = uint64(bits)
	}
	return wide
}

// keepUnread gives the first entry the values that no entry reads, so that a
// rewrite does not lose them.
func (t valueTable) keepUnread(entries []ir.Entry) {
	unread := maps.Clone(t)
	for i := range entries {
		for _, c := range entries[i].SpecConstants {
			delete(unread, c.ID)
		}
	}
	if len(entries) == 0 || len(unread) == 0 {
		return
	}
	all := slices.Clone(entries[0].SpecConstants)
	for id, bits := range unread {
		all = append(all, ir.SpecConstant{ID: id, Size: 4, Value: uint64(bits), Overridden: true})
	}
	slices.SortFunc(all, func(a, b ir.SpecConstant) int { return cmp.Compare(a.ID, b.ID) })
	entries[0].SpecConstants = all
}

// valuesOf returns the table that gives each entry its own values.
func valuesOf(entries []ir.Entry) (valueTable, error) {
	values, owners := valueTable{}, map[uint32]*ir.Entry{}
	for i := range entries {
		for _, c := range entries[i].SpecConstants {
			if c.Overridden && owners[c.ID] == nil {
				values[c.ID], owners[c.ID] = uint32(c.Value), &entries[i]
			}
		}
	}
	var errs []error
	for i := range entries {
		for _, c := range entries[i].SpecConstants {
			if owner := owners[c.ID]; owner != nil && c.Value != uint64(values[c.ID]) {
				errs = append(errs, diag.FileErrorf(diag.Conflict, entries[i].Image.Origin, "specialization constant %d is %d for entry %q, but the one table of 32-bit values says %d, for entry %q; write the file with link.Emit, which renumbers ids",
					c.ID, c.Value, entries[i].Name, values[c.ID], owner.Name))
			}
		}
	}
	return values, errors.Join(errs...)
}

// write stores even a value of zero, since that slot tells this table from a layout.
func (t valueTable) write(b *flat.Builder) flat.Ref {
	return b.Table(valueList.Ref(flat.List(b, slices.Sorted(maps.Keys(t)), func(id uint32) flat.Ref {
		return b.Table(valueID.U32(id), valueBits.U32Or(t[id], ^t[id]))
	})))
}
