package wire

import "github.com/exelink/exelink/internal/diag"

// A file may describe this much more than it holds. Real files share little:
// a name or a layout among their entries.
const (
	budgetFactor = 16
	budgetFloor  = 16 << 20
)

// Budget bounds the work that a file can ask for by pointing at the same bytes
// again and again.
type Budget struct{ left uint64 }

// NewBudget returns the budget for an input of the given size.
func NewBudget(size int) Budget {
	return Budget{left: budgetFloor + budgetFactor*uint64(size)}
}

// Spend charges n bytes of work to the structure named place.
func (b *Budget) Spend(place string, n uint64) error {
	if n <= b.left {
		b.left -= n
		return nil
	}
	b.left = 0
	return diag.Errorf(diag.Limit, "%s: shared offsets expand the file to over %d times its size; no compiler writes that, so build it again", place, budgetFactor)
}
