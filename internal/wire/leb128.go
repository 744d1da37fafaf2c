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
func (r *Reader) Uleb() (value uint64) {
	if r.err != nil {
		return 0
	}
	for data, pos, shift := r.data, r.pos, uint(0); pos < uint64(len(data)); pos++ {
		b := data[pos]
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			r.pos = pos + 1
			return value
		}
		shift += 7
	}
	r.Failf(r.pos, "the number has no end")
	return 0
}

// Sleb reads a signed LEB128 number.
func (r *Reader) Sleb() int64 {
	start := r.pos
	value := r.Uleb()
	unused := 64 - min(7*(r.pos-start), 64)
	return int64(value<<unused) >> unused
}

// AppendSleb appends a signed LEB128 number. For an unsigned one, there is
// binary.AppendUvarint.
func AppendSleb(b []byte, value int64) []byte {
	for ; value < -64 || value > 63; value >>= 7 {
		b = append(b, byte(value)|0x80)
	}
	return append(b, byte(value)&0x7f)
}
