package dwarf

import "github.com/exelink/exelink/internal/wire"

// minLoan is the size below which a piece costs more to write than to copy.
const minLoan = 512

// loans are the runs of an input's section that the output borrows, between the
// bytes of out, which are its own.
type loans struct {
	settled []loan
	size    uint64 // of those
	growing extent // in the input; it follows all of out, until settle
}

type loan struct {
	before int // in out
	data   []byte
}

// size returns the offset of whatever a section gets next.
func (o *object) size(s section) uint64 {
	l := &o.loans[s]
	return uint64(len(o.out[s])) + l.size + l.growing.end - l.growing.start
}

// lend appends bytes of the input that will never be patched.
func (o *object) lend(s section, run extent) {
	l := &o.loans[s]
	if l.growing.end != run.start {
		o.settle(s)
		l.growing.start = run.start
	}
	l.growing.end = run.end
}

// settle must come between lend and anything that appends to out.
func (o *object) settle(s section) {
	l := &o.loans[s]
	if data := o.in[s][l.growing.start:l.growing.end]; len(data) < minLoan {
		o.out[s] = append(o.out[s], data...)
	} else {
		l.settled, l.size = append(l.settled, loan{len(o.out[s]), data}), l.size+uint64(len(data))
	}
	l.growing.start = l.growing.end
}

// addTo appends all of a finished section.
func (o *object) addTo(rope *wire.Rope, s section) {
	at := 0
	for _, l := range o.loans[s].settled {
		rope.Add(o.out[s][at:l.before])
		rope.Add(l.data)
		at = l.before
	}
	rope.Add(o.out[s][at:])
}
