package dwarf

import (
	"math"
	"sort"
)

// tombstone is the address of what was removed. LLVM and gdb both know it.
const tombstone = math.MaxUint64

// isTombstone also knows what other linkers write: 0, and 1 or -2 where 0 or -1
// would mean something else. The ELF header is at 0, so nothing else can be.
func isTombstone(address uint64) bool { return address+2 < 4 }

// extent is the addresses from start up to end.
type extent struct{ start, end uint64 }

// spanMap translates the addresses of one input.
type spanMap struct {
	spans  []Span
	recent Span     // most addresses are close to the one before
	buffer []extent // for pieces
	// crossed counts the spans met by extents that did not move as a whole.
	crossed uint64
}

func newSpanMap(spans []Span) spanMap {
	var m spanMap
	for _, s := range spans {
		if n := len(m.spans) - 1; n >= 0 && m.spans[n].End == s.Start && m.spans[n].Delta == s.Delta {
			m.spans[n].End = s.End
		} else if s.Start < s.End {
			m.spans = append(m.spans, s)
		}
	}
	return m
}

// from returns the spans that end after address.
func (m *spanMap) from(address uint64) []Span {
	return m.spans[sort.Search(len(m.spans), func(i int) bool { return m.spans[i].End > address }):]
}

// whole returns how far e has moved, if it has moved in one piece.
func (m *spanMap) whole(e extent) (delta uint64, ok bool) {
	if e.start < m.recent.Start || e.start >= m.recent.End {
		rest := m.from(e.start)
		if len(rest) == 0 || e.start < rest[0].Start {
			return 0, false
		}
		m.recent = rest[0]
	}
	return uint64(m.recent.Delta), e.end <= m.recent.End && !isTombstone(e.start)
}

// roomAfter returns how many bytes from old on are now found at moved.
func (m *spanMap) roomAfter(old, moved uint64) uint64 {
	if delta, ok := m.whole(extent{old, old + 1}); ok && old+delta == moved {
		return m.recent.End - old
	}
	return 0
}

// address translates the address of an instruction or a variable.
func (m *spanMap) address(a uint64) uint64 { return m.translate(a, a) }

// end translates an address that belongs to the byte before it.
func (m *spanMap) end(a uint64) uint64 { return m.translate(a, a-1) }

func (m *spanMap) translate(a, owner uint64) uint64 {
	if isTombstone(a) {
		return a
	}
	if delta, ok := m.whole(extent{owner, owner + 1}); ok {
		return a + delta
	}
	return tombstone
}

// pieces returns where the remains of e are now, with neighbours joined. The
// result lasts until the next call.
func (m *spanMap) pieces(e extent) []extent {
	if e.start >= e.end || isTombstone(e.start) {
		return nil
	}
	m.buffer = m.buffer[:0]
	if delta, ok := m.whole(e); ok {
		m.buffer = append(m.buffer, extent{e.start + delta, e.end + delta})
		return m.buffer
	}
	for _, s := range m.from(e.start) {
		if s.Start >= e.end {
			break
		}
		m.crossed++
		piece := extent{max(e.start, s.Start) + uint64(s.Delta), min(e.end, s.End) + uint64(s.Delta)}
		if n := len(m.buffer) - 1; n >= 0 && m.buffer[n].end == piece.start {
			m.buffer[n].end = piece.end
		} else {
			m.buffer = append(m.buffer, piece)
		}
	}
	return m.buffer
}
