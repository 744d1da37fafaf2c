package wire

// Skip moves past n bytes.
func (r *Reader) Skip(n uint64) {
	if n > r.Len() {
		r.Bytes(n)
		return
	}
	r.pos += n
}

// Uleb reads an unsigned LEB128 number. Bits past the 64th are lost.
func (r *Reader) Uleb() uint64 {
	value, _ := r.leb()
	return value
}

// Sleb reads a signed LEB128 number.
func (r *Reader) Sleb() int64 {
	value, bits := r.leb()
	unused := 64 - min(bits, 64)
	return int64(value<<unused) >> unused
}

func (r *Reader) leb() (value, bits uint64) {
	for pos := r.pos; pos < uint64(len(r.data)) && r.err == nil; pos++ {
		b := r.data[pos]
		value |= uint64(b&0x7f) << bits
		bits += 7
		if b < 0x80 {
			r.pos = pos + 1
			return value, bits
		}
	}
	r.Failf(r.pos, "the number has no end")
	return 0, 0
}

// AppendSleb appends a signed LEB128 number. For an unsigned one, there is
// binary.AppendUvarint.
func AppendSleb(b []byte, value int64) []byte {
	for ; value < -64 || value > 63; value >>= 7 {
		b = append(b, byte(value)|0x80)
	}
	return append(b, byte(value)&0x7f)
}
