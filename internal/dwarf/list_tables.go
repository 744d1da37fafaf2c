package dwarf

// listTable is the state of a section of lists that is being written. From
// DWARF 5 on, lists are in tables, of which only the last is still open.
type listTable struct {
	open, wide       bool
	body             uint64 // where the open table starts, after its length
	oldBase, newBase uint64 // where its offsets start
	count            uint64 // of offsets

	hasEmpty bool
	empty    uint64 // the one list that stands for all that lost every entry
}

// openListTable starts a table like the input's whose offsets are at base, and
// returns where its own are. A base of 0 asks for one without offsets.
func (u *unit) openListTable(s section, base uint64) uint64 {
	t := &u.lists[s]
	if t.open && t.wide == u.wide && (base == 0 || base == t.oldBase) {
		return t.newBase
	}
	u.closeListTable(s)
	var count uint64
	if base != 0 {
		r := u.reader(s, base-4)
		count = uint64(r.Count(uint64(r.U32()), offsetSize(u.wide)))
		u.r.Fail(r.Err())
	}
	size := count * offsetSize(u.wide)
	u.r.Fail(u.budget.Spend(s.String(), size))
	u.reserve(s)
	*t = listTable{open: true, wide: u.wide, body: u.openChunk(s, u.wide), oldBase: base, count: count}
	u.out[s] = le.AppendUint32(append(u.out[s], 5, 0, addressSize, 0), uint32(count))
	t.newBase = u.size(s)
	u.out[s] = append(u.out[s], make([]byte, size)...)
	return t.newBase
}

// closeListTable points the offsets that no entry used at an empty list.
func (o *object) closeListTable(s section) {
	t := &o.lists[s]
	if !t.open {
		return
	}
	for i := range t.count {
		if at := t.newBase + i*offsetSize(t.wide); le.Uint32(o.out[s][at:]) == 0 {
			empty := o.emptyList(s)
			le.PutUint32(o.out[s][at:], uint32(empty-t.newBase))
		}
	}
	o.closeChunk(s, t.body, t.wide)
	t.open = false
}

func (o *object) emptyList(s section) uint64 {
	t := &o.lists[s]
	if !t.hasEmpty {
		t.hasEmpty, t.empty = true, o.size(s)
		o.endList(s)
	}
	return t.empty
}

func (o *object) endList(s section) {
	if s == debugRanges || s == debugLoc {
		o.out[s] = append(o.out[s], make([]byte, 2*addressSize)...)
	} else {
		o.out[s] = append(o.out[s], lleEndOfList)
	}
}

// moveList writes the list that an attribute names, and points it there.
func (u *unit) moveList(f field, locations bool) {
	w := u.newListWriter(locations)
	s, t := w.section, &u.lists[w.section]
	if f.form != formRnglistx && f.form != formLoclistx {
		u.point(u.r, u.holder, f.at, s, w.copyList(f.value))
		return
	}
	if u.tables[s] == 0 || u.tables[s] != t.oldBase || f.value >= t.count {
		u.r.Failf(f.at, "the index %d is outside %s", f.value, s)
		return
	}
	slot := f.value * offsetSize(u.wide)
	if le.Uint32(u.out[s][t.newBase+slot:]) == 0 {
		moved := w.copyList(t.oldBase + u.reader(s, t.oldBase+slot).Word(u.wide))
		le.PutUint32(u.out[s][t.newBase+slot:], uint32(moved-t.newBase))
	}
}
