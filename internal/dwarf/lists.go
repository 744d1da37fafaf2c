package dwarf

import (
	"encoding/binary"
	"math"

	"github.com/exelink/exelink/internal/wire"
)

// The kinds of entry in a location list of DWARF 5. Range lists have no
// lleDefaultLocation, so those after it are one lower there.
const (
	lleEndOfList = iota
	lleBaseAddressx
	lleStartxEndx
	lleStartxLength
	lleOffsetPair
	lleDefaultLocation
	lleBaseAddress
	lleStartEnd
	lleStartLength
)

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

// listWriter writes one list. It names a new base where the input does, so a
// list that loses nothing keeps about its size.
type listWriter struct {
	*unit
	section   section
	locations bool
	start     uint64
	base      uint64 // in the output, or a tombstone

	rebase bool // before the next entry
	// The last slot of .debug_addr that the input named, if it can be a base.
	anchor, anchorIndex uint64
}

func (u *unit) newListWriter(locations bool) listWriter {
	s := debugRanges
	if locations {
		s = debugLoc
	}
	if u.version >= 5 {
		s++ // debugRnglists or debugLoclists
		u.openListTable(s, 0)
	}
	u.reserve(s)
	return listWriter{unit: u, section: s, locations: locations, start: u.size(s), base: u.newBase, anchor: tombstone}
}

// finish ends the list, and returns its offset.
func (w *listWriter) finish() uint64 {
	if w.size(w.section) == w.start {
		return w.emptyList(w.section)
	}
	w.endList(w.section)
	return w.start
}

func (w *listWriter) copyList(offset uint64) uint64 {
	r := w.reader(w.section, offset)
	if w.version >= 5 {
		w.copyEntries(r)
	} else {
		w.copyPairs(r)
	}
	w.r.Fail(r.Err())
	w.r.Fail(w.budget.Spend(w.section.String(), r.Pos()-offset))
	return w.finish()
}

// copyPairs reads a list from before DWARF 5.
func (w *listWriter) copyPairs(r *wire.Reader) {
	base := w.oldBase
	for {
		start, end := r.U64(), r.U64()
		switch {
		case start == 0 && end == 0:
			return
		case start == math.MaxUint64:
			if base, w.rebase = end, true; end != 0 {
				base = asBase(end)
			}
			continue
		}
		var expression []byte
		if w.locations {
			expression = r.Bytes(uint64(r.U16()))
		}
		if base != tombstone && start < end {
			w.add(r, extent{base + start, base + end}, expression)
		}
	}
}

// copyEntries reads a list of DWARF 5.
func (w *listWriter) copyEntries(r *wire.Reader) {
	base := w.oldBase
	for {
		kind := uint(r.U8())
		if !w.locations && kind >= lleDefaultLocation {
			kind++
		}
		var e extent
		switch kind {
		case lleEndOfList:
			return
		case lleBaseAddressx:
			base = asBase(w.readAnchor(r))
			continue
		case lleBaseAddress:
			base, w.rebase = asBase(r.U64()), true
			continue
		case lleOffsetPair:
			if start, end := r.Uleb(), r.Uleb(); base != tombstone {
				e = extent{base + start, base + end}
			}
		case lleStartxEndx:
			e.start = w.readAnchor(r)
			e.end, _ = w.indexedAddress(r, r.Uleb())
		case lleStartxLength:
			e.start = w.readAnchor(r)
			e.end = e.start + r.Uleb()
		case lleStartEnd:
			e = extent{r.U64(), r.U64()}
		case lleStartLength:
			e.start = r.U64()
			e.end = e.start + r.Uleb()
		case lleDefaultLocation:
			w.out[w.section] = append(w.out[w.section], lleDefaultLocation)
			w.addExpression(r.Bytes(r.Uleb()))
			continue
		default:
			r.Fail(unsupportedf(w.section, "an unknown kind of entry at %#x", r.Pos()-1))
		}
		var expression []byte
		if w.locations {
			expression = r.Bytes(r.Uleb())
		}
		w.add(r, e, expression)
	}
}

// readAnchor reads an index, and returns the input's address for it.
func (w *listWriter) readAnchor(r *wire.Reader) uint64 {
	w.anchorIndex, w.rebase = r.Uleb(), true
	old, moved := w.indexedAddress(r, w.anchorIndex)
	w.anchor = asBase(moved)
	return old
}

// add writes an entry for each remaining piece of e.
func (w *listWriter) add(r *wire.Reader, e extent, expression []byte) {
	for i, piece := range w.pieces(r, e) {
		if i > 0 {
			r.Fail(w.budget.Spend(w.section.String(), uint64(len(expression))))
		}
		if r.Err() != nil {
			return
		}
		if w.rebase || piece.start < w.base {
			w.addBase(piece.start)
		}
		b, start, end := w.out[w.section], piece.start-w.base, piece.end-w.base
		if w.version >= 5 {
			b = binary.AppendUvarint(binary.AppendUvarint(append(b, lleOffsetPair), start), end)
		} else {
			b = le.AppendUint64(le.AppendUint64(b, start), end)
		}
		if w.out[w.section] = b; w.locations {
			w.addExpression(expression)
		}
	}
}

// addBase names a base that is no higher than address.
func (w *listWriter) addBase(address uint64) {
	b := w.out[w.section]
	w.base, w.rebase = address, false
	switch {
	case w.version < 5:
		b = le.AppendUint64(le.AppendUint64(b, math.MaxUint64), address)
	case w.anchor <= address:
		w.base = w.anchor
		b = binary.AppendUvarint(append(b, lleBaseAddressx), w.anchorIndex)
	case w.locations:
		b = le.AppendUint64(append(b, lleBaseAddress), address)
	default:
		b = le.AppendUint64(append(b, lleBaseAddress-1), address)
	}
	w.out[w.section] = b
}

func (w *listWriter) addExpression(expression []byte) {
	b, size := w.out[w.section], uint64(len(expression))
	if w.version >= 5 {
		b = binary.AppendUvarint(b, size)
	} else {
		b = le.AppendUint16(b, uint16(size))
	}
	w.out[w.section] = append(b, expression...)
	w.moveExpression(w.section, uint64(len(b)), uint64(len(b))+size)
}
