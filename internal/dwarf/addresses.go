package dwarf

import "github.com/exelink/exelink/internal/wire"

// moveAddressTable translates every slot of .debug_addr as the address of an
// instruction or a variable. Attributes that know better correct theirs.
func (o *object) moveAddressTable() {
	// A header ends in version 5, address size 8 and no segments, as no address
	// does. Tables from before DWARF 5 have none, so this is what tells them apart.
	const headerEnd = 0x0008_0005
	o.clone(debugAddr)
	for slots := o.out[debugAddr]; len(slots) >= addressSize; slots = slots[addressSize:] {
		opensWideHeader := len(slots) >= 16 && le.Uint32(slots) == 0xffffffff && le.Uint64(slots[8:]) == headerEnd<<32 && le.Uint64(slots) != tombstone
		if le.Uint32(slots[4:]) != headerEnd && !opensWideHeader {
			le.PutUint64(slots, o.spans.address(le.Uint64(slots)))
		}
	}
}

// slot returns where an item of the unit's table in s is. It fails r, and
// returns false, if there is no such item.
func (u *unit) slot(r *wire.Reader, s section, index, size uint64) (at uint64, ok bool) {
	base, end := u.tables[s], uint64(len(u.in[s]))
	if base > end || index >= (end-base)/size {
		r.Failf(r.Pos(), "the index %d is outside %s", index, s)
		return 0, false
	}
	return base + index*size, true
}

// indexedAddress returns what a slot of .debug_addr held, and what it holds now.
func (u *unit) indexedAddress(r *wire.Reader, index uint64) (old, moved uint64) {
	at, ok := u.slot(r, debugAddr, index, addressSize)
	if !ok {
		return tombstone, tombstone
	}
	return le.Uint64(u.in[debugAddr][at:]), le.Uint64(u.out[debugAddr][at:])
}

func (u *unit) address(f field) uint64 {
	if f.form == formAddr {
		return f.value
	}
	old, _ := u.indexedAddress(u.r, f.value)
	return old
}

func (u *unit) storeAddress(f field, address uint64) {
	if f.form == formAddr {
		le.PutUint64(u.out[u.holder][f.at:], address)
	} else {
		u.storeIndexed(u.r, f.value, address)
	}
}

func (u *unit) storeIndexed(r *wire.Reader, index, address uint64) {
	if at, ok := u.slot(r, debugAddr, index, addressSize); ok {
		le.PutUint64(u.out[debugAddr][at:], address)
	}
}

// pieces is spanMap.pieces, charged to the budget.
func (o *object) pieces(r *wire.Reader, e extent) []extent {
	before := o.spans.crossed
	pieces := o.spans.pieces(e)
	if n := o.spans.crossed - before; n > 0 {
		r.Fail(o.budget.Spend("address ranges", n*2*addressSize))
	}
	return pieces
}

func (u *unit) extentOf(low, high field) extent {
	start := u.address(low)
	if high.form.isAddress() {
		return extent{start, u.address(high)}
	}
	return extent{start, start + high.value}
}

// moveExtent rewrites an entry's DW_AT_low_pc, and its DW_AT_high_pc if it has
// one. It returns the new start, or false if the two cannot say what is left.
func (u *unit) moveExtent(low, high field) (start uint64, ok bool) {
	old := u.extentOf(low, high)
	start = u.spans.address(old.start)
	moved := extent{start, start}
	switch pieces := u.pieces(u.r, old); {
	case len(pieces) == 0:
	case len(pieces) == 1 && (pieces[0].start == start || low.form == formAddr):
		// A slot of .debug_addr must go on meaning the same instruction,
		// since a unit shares it with its first function.
		moved = pieces[0]
	default:
		return start, false
	}
	u.storeAddress(low, moved.start)
	if high.form.isAddress() {
		u.storeAddress(high, moved.end)
	} else {
		high.overwrite(u.out[u.holder], moved.end-moved.start)
	}
	return moved.start, true
}

// moveRootExtent also works out what the unit's lists count from. A unit that
// cannot keep its pair of addresses gets a range list in their place.
func (u *unit) moveRootExtent(root *abbreviation, low, high field) {
	old := u.extentOf(low, high)
	if old.start == 0 && high.form == 0 {
		return // the lists hold whole addresses
	}
	u.oldBase = asBase(old.start)
	start, ok := u.moveExtent(low, high)
	u.newBase = asBase(start)
	if ok {
		return
	}
	size := high.end - high.at
	if fixed, _ := u.fixedSize(high.form); fixed != size || size != 8 && size != offsetSize(u.wide) {
		u.r.Fail(unsupportedf(u.holder, "a unit whose code was taken apart, and no room to list the parts"))
		return
	}
	u.storeAddress(low, start)
	w := u.newListWriter(u.listSection(false))
	w.add(u.r, old, nil)
	high.overwrite(u.out[u.holder], 0)
	u.point(u.r, u.holder, high.at, w.section, w.finish())

	specs := []spec{{attribute: atRanges, form: formSecOffset}}
	if u.version < 4 && !u.wide {
		specs[0].form = formData4
	}
	if size > offsetSize(u.wide) {
		specs = append(specs, padding(formData4))
	}
	u.reshapeRoot(root, map[attribute][]spec{atHighPC: specs})
}

// asBase makes all tombstones one, since as a base 0 means something else.
func asBase(address uint64) uint64 {
	if isTombstone(address) {
		return tombstone
	}
	return address
}
