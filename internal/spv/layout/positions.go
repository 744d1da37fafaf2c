package layout

import (
	"cmp"
	"slices"

	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/ir"
)

// ByPosition returns e with its descriptors in the order in which a launcher passes
// buffers, and without the extras that this order makes needless.
func ByPosition(e ir.Entry) ir.Entry {
	first, given := numberExtra(&e, bufferSetExtra)
	listed := iree.FindExtra(e.Extras, orderExtra) != nil
	if p, err := Of(&e); err == nil && listed {
		first, given = p.BufferSet, true
	}
	rank := func(r *ir.Resource) (set int64, binding uint32) {
		switch {
		case !r.Descriptor:
			return 1 << 32, 0
		case given && r.Set == first && listed:
			return -1, 0
		case given && r.Set == first:
			return -1, r.Binding
		}
		return int64(r.Set), r.Binding
	}
	e.Resources = slices.Clone(e.Resources)
	slices.SortStableFunc(e.Resources, func(a, b ir.Resource) int {
		setA, bindingA := rank(&a)
		setB, bindingB := rank(&b)
		return cmp.Or(cmp.Compare(setA, setB), cmp.Compare(bindingA, bindingB))
	})
	e.Extras = slices.DeleteFunc(slices.Clone(e.Extras), func(extra ir.Extra) bool {
		return extra.Name == setsExtra || extra.Name == bufferSetExtra || extra.Name == orderExtra
	})
	return e
}
