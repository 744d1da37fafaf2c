package dwarf

import (
	"encoding/binary"

	"github.com/exelink/exelink/internal/wire"
)

// The standard opcodes of a line program, and the extended ones.
const (
	lnsExtended = iota
	lnsCopy
	lnsAdvancePC
	lnsAdvanceLine
	lnsSetFile
	lnsSetColumn
	lnsNegateStmt
	lnsSetBasicBlock
	lnsConstAddPC
	lnsFixedAdvancePC
	lnsSetPrologueEnd
	lnsSetEpilogueBegin
	lnsSetISA

	lneEndSequence      = 1
	lneSetAddress       = 2
	lneSetDiscriminator = 4
)

// lineRules is how a table's program is encoded.
type lineRules struct {
	instructionSize uint64
	isStmt          bool
	lineBase        int8
	lineRange       uint8
	opcodeBase      uint8
	operandCounts   []byte // of the opcodes from 1 up to opcodeBase
}

func readLineRules(r *wire.Reader, version uint16) lineRules {
	rules := lineRules{instructionSize: uint64(r.U8())}
	if version >= 4 && r.U8() > 1 {
		r.Fail(unsupportedf(debugLine, "several operations in one instruction"))
	}
	rules.isStmt, rules.lineBase, rules.lineRange, rules.opcodeBase = r.U8() != 0, int8(r.U8()), r.U8(), r.U8()
	if rules.instructionSize == 0 || rules.lineRange == 0 || rules.opcodeBase <= lnsFixedAdvancePC {
		r.Failf(r.Pos(), "no program can have the instruction size %d, line range %d and opcode base %d", rules.instructionSize, rules.lineRange, rules.opcodeBase)
	}
	rules.operandCounts = r.Bytes(uint64(rules.opcodeBase - 1))
	return rules
}

// row is the registers of the line machine.
type row struct {
	address, file, line, column, isa, discriminator uint64
	isStmt                                          bool
	marks                                           uint16 // a bit for each opcode that flags only this row
}

func (rules *lineRules) firstRow() row { return row{file: 1, line: 1, isStmt: rules.isStmt} }

// sequence is a decoded run of rows.
type sequence struct {
	rows        []row  // the last one only says where the run ends
	addressesAt []int  // the operands of DW_LNE_set_address, within the encoding
	covers      extent // all of the rows and those operands
	opaque      bool   // it has opcodes that rows cannot stand for
}

// moveLineProgram writes each sequence in the cheapest way that is right.
func (o *object) moveLineProgram(r *wire.Reader, rules *lineRules) {
	var s sequence
	for r.Len() > 0 {
		start := r.Pos()
		if s.decode(r, rules, false); r.Err() != nil {
			return
		}
		if delta, ok := o.spans.whole(s.covers); ok {
			copied := len(o.out[debugLine])
			o.out[debugLine] = append(o.out[debugLine], o.in[debugLine][start:r.Pos()]...)
			for _, at := range s.addressesAt {
				operand := o.out[debugLine][copied+at:]
				le.PutUint64(operand, le.Uint64(operand)+delta)
			}
		} else if s.opaque {
			r.Fail(unsupportedf(debugLine, "unknown opcodes among rows that must be written anew"))
		} else if len(o.pieces(r, s.covers)) > 0 {
			s.decode(r.Seek(debugLine.String(), start), rules, true)
			o.cutSequence(r, rules, s.rows)
		}
	}
}

// decode reads up to the end of a sequence. Few need their rows kept.
func (s *sequence) decode(r *wire.Reader, rules *lineRules, keepRows bool) {
	*s = sequence{rows: s.rows[:0], addressesAt: s.addressesAt[:0], covers: extent{start: tombstone}}
	start, now := r.Pos(), rules.firstRow()
	for ended := false; !ended && r.Err() == nil; {
		op := r.U8()
		switch {
		case op >= rules.opcodeBase:
			n := op - rules.opcodeBase
			now.address += uint64(n/rules.lineRange) * rules.instructionSize
			now.line += uint64(int(rules.lineBase) + int(n%rules.lineRange))
		case op == lnsCopy:
		case op == lnsExtended:
			if ended = s.decodeExtended(r, &now, start); !ended {
				continue
			}
		default:
			s.decodeStandard(r, rules, &now, op)
			continue
		}
		s.cover(now.address)
		if keepRows {
			s.rows = append(s.rows, now)
		}
		now.marks, now.discriminator = 0, 0
	}
}

func (s *sequence) cover(address uint64) {
	s.covers = extent{min(s.covers.start, address), max(s.covers.end, address)}
}

func (s *sequence) decodeStandard(r *wire.Reader, rules *lineRules, now *row, op uint8) {
	switch op {
	case lnsAdvancePC:
		now.address += r.Uleb() * rules.instructionSize
	case lnsAdvanceLine:
		now.line += uint64(r.Sleb())
	case lnsSetFile:
		now.file = r.Uleb()
	case lnsSetColumn:
		now.column = r.Uleb()
	case lnsNegateStmt:
		now.isStmt = !now.isStmt
	case lnsSetBasicBlock, lnsSetPrologueEnd, lnsSetEpilogueBegin:
		now.marks |= 1 << op
	case lnsConstAddPC:
		now.address += uint64((255-rules.opcodeBase)/rules.lineRange) * rules.instructionSize
	case lnsFixedAdvancePC:
		now.address += uint64(r.U16())
	case lnsSetISA:
		now.isa = r.Uleb()
	default:
		s.opaque = true
		for range rules.operandCounts[op-1] {
			r.Uleb()
		}
	}
}

func (s *sequence) decodeExtended(r *wire.Reader, now *row, start uint64) (ended bool) {
	size := r.Uleb()
	at := r.Pos()
	op := r.U8()
	switch op {
	case lneEndSequence:
	case lneSetAddress:
		s.addressesAt = append(s.addressesAt, int(r.Pos()-start))
		now.address = r.U64()
		s.cover(now.address)
		if isTombstone(now.address) {
			s.cover(0) // the rows after -1 wrap around, and would seem alive
		}
	case lneSetDiscriminator:
		now.discriminator = r.Uleb()
	default:
		s.opaque = true
		r.Skip(size - 1)
	}
	if r.Pos()-at != size {
		r.Failf(at, "the extended opcode %d cannot have %d bytes", op, size)
	}
	return op == lneEndSequence
}

// cutSequence writes the rows that describe remaining code.
func (o *object) cutSequence(r *wire.Reader, rules *lineRules, rows []row) {
	w := lineWriter{lineRules: rules, b: o.out[debugLine]}
	end := rows[len(rows)-1].address
	for i, old := range rows[:len(rows)-1] {
		next := rows[i+1].address
		if next < old.address {
			r.Failf(r.Pos(), "the addresses of a sequence go backwards")
		}
		if r.Err() != nil {
			return
		}
		if next > old.address {
			for _, piece := range o.pieces(r, extent{old.address, next}) {
				w.add(old, piece)
			}
		} else if at := o.spans.address(next); at != tombstone && next < end {
			// Several rows may share an address, as a function's first two do.
			w.add(old, extent{at, at})
		}
	}
	w.endSequence()
	o.out[debugLine] = w.b
}

// lineWriter encodes rows, and starts a new sequence wherever they leave a gap.
type lineWriter struct {
	*lineRules
	b    []byte
	open bool
	now  row
	end  uint64 // of the code that the last row describes
}

func (w *lineWriter) add(next row, code extent) {
	if code.start != w.end {
		w.endSequence()
	}
	if !w.open {
		w.open, w.now = true, w.firstRow()
		w.setAddress(code.start)
	}
	w.set(lnsSetFile, w.now.file, next.file)
	w.set(lnsSetColumn, w.now.column, next.column)
	w.set(lnsSetISA, w.now.isa, next.isa)
	if next.isStmt != w.now.isStmt {
		w.b = append(w.b, lnsNegateStmt)
	}
	for _, op := range [...]byte{lnsSetBasicBlock, lnsSetPrologueEnd, lnsSetEpilogueBegin} {
		if next.marks&(1<<op) != 0 {
			w.b = append(w.b, op)
		}
	}
	if next.discriminator != 0 {
		operand := binary.AppendUvarint(nil, next.discriminator)
		w.b = append(append(w.b, lnsExtended, byte(1+len(operand)), lneSetDiscriminator), operand...)
	}
	w.emit(w.stepsTo(code.start), int64(next.line-w.now.line))
	next.address = code.start
	w.now, w.end = next, code.end
}

func (w *lineWriter) set(op byte, old, value uint64) {
	if value != old {
		w.b = binary.AppendUvarint(append(w.b, op), value)
	}
}

func (w *lineWriter) setAddress(address uint64) {
	w.b = le.AppendUint64(append(w.b, lnsExtended, 1+addressSize, lneSetAddress), address)
	w.now.address = address
}

// stepsTo returns how many instructions are left to advance by.
func (w *lineWriter) stepsTo(address uint64) uint64 {
	if (address-w.now.address)%w.instructionSize != 0 {
		w.setAddress(address)
	}
	return (address - w.now.address) / w.instructionSize
}

// emit advances and appends a row, in a single byte if it can.
func (w *lineWriter) emit(steps uint64, lines int64) {
	op, ok := w.special(0, lines)
	if !ok {
		if lines != 0 {
			w.b = wire.AppendSleb(append(w.b, lnsAdvanceLine), lines)
		}
		lines, op = 0, lnsCopy
	}
	if both, ok := w.special(steps, lines); ok {
		op = both
	} else {
		w.set(lnsAdvancePC, 0, steps)
	}
	w.b = append(w.b, op)
}

func (w *lineWriter) special(steps uint64, lines int64) (op byte, ok bool) {
	n := uint64(lines - int64(w.lineBase))
	code := uint64(w.opcodeBase) + n + steps*uint64(w.lineRange)
	return byte(code), n < uint64(w.lineRange) && steps <= 255 && code <= 255
}

func (w *lineWriter) endSequence() {
	if w.open {
		w.set(lnsAdvancePC, 0, w.stepsTo(w.end))
		w.b, w.open = append(w.b, lnsExtended, 1, lneEndSequence), false
	}
}
