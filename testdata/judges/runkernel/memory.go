package main

const noScalarBase = 0x7f

func (w *wave) runMemory(encoding uint32) {
	switch encoding {
	case 0x30:
		w.runScalarLoad()
	case 0x36:
		w.runShared()
	case 0x37:
		w.runFlat()
	case 0x38:
		w.runBuffer()
	default:
		w.unsupported()
	}
}

func (w *wave) runScalarLoad() {
	op := field(w.word, 18, 8)
	if op >= 32 && op <= 35 { // cache control
		return
	}
	if op > 4 {
		w.unsupported()
	}
	address := w.read(2*field(w.word, 0, 6), 'l', 0)
	if field(w.word, 17, 1) != 0 {
		address += extract(uint64(w.next), 0, 21, true)
	} else {
		address += w.read(field(w.next, 0, 7), 'i', 0)
	}
	if field(w.word, 14, 1) != 0 {
		address += w.read(field(w.next, 25, 7), 'i', 0)
	}
	data := w.at(address&^3, 4<<op)
	for i := range uint32(1) << op {
		w.scalar[field(w.word, 6, 7)+i] = le.Uint32(data[4*i:])
	}
}

// A place gives the bytes that one lane addresses.
type place func(n int) []byte

func (w *wave) sharedAt(address uint32) place {
	return func(n int) []byte { return within(w.shared, "shared memory", uint64(address), n) }
}

func (w *wave) privateAt(lane int, address uint32) place {
	if w.private[lane] == nil {
		w.private[lane] = make([]byte, 1<<15)
	}
	return func(n int) []byte { return within(w.private[lane], "private memory", uint64(address), n) }
}

func (w *wave) flatAt(lane int, address uint64) place {
	switch address >> 32 << 32 {
	case sharedAperture:
		return w.sharedAt(uint32(address))
	case privateAperture:
		return w.privateAt(lane, uint32(address))
	}
	return func(n int) []byte { return w.at(address, n) }
}

func number(data []byte) (v uint64) {
	for i, b := range data {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (w *wave) load(register uint32, lane int, data []byte, signed bool) {
	for i := 0; i < len(data); i += 4 {
		word := data[i:min(i+4, len(data))]
		w.vector[int(register)+i/4][lane] = uint32(extract(number(word), 0, uint64(8*len(word)), signed))
	}
}

func (w *wave) store(register uint32, lane int, data []byte, skip int) {
	for i := range data {
		data[i] = byte(w.vector[int(register)+i/4][lane] >> (8 * (i%4 + skip)))
	}
}

// registers returns the data and result registers, which gfx90a may take from the accumulators.
func (w *wave) registers(accumulate uint32) (data, result uint32) {
	if !w.cdna() {
		accumulate = 0
	}
	return field(w.next, 8, 8) + accumulate<<8, field(w.next, 24, 8) + accumulate<<8
}

func (w *wave) runFlat() {
	segment, base := field(w.word, 14, 2), field(w.next, 16, 7)
	offset := extract(uint64(w.word), 0, 13, segment != 0)
	data, result := w.registers(field(w.next, 23, 1))
	for lane := range w.active {
		address := w.read(firstVector+field(w.next, 0, 8), 'l', lane)
		at := w.flatAt(lane, address+offset)
		switch {
		case segment == 1:
			private := uint32(offset)
			if base != noScalarBase {
				private += w.scalar[base]
			}
			if w.chip == "gfx942" && field(w.word, 13, 1) != 0 || w.chip != "gfx942" && base == noScalarBase {
				private += uint32(address)
			}
			at = w.privateAt(lane, private)
		case segment == 2 && base != noScalarBase:
			at = w.flatAt(lane, w.read(base, 'l', 0)+address&0xffffffff+offset)
		}
		w.access(field(w.word, 18, 7), at, lane, data, result, field(w.word, 16, 1) != 0)
	}
}

// runBuffer knows one buffer, private memory, whose scalar offsets count a whole wavefront.
func (w *wave) runBuffer() {
	op := field(w.word, 18, 7)
	if op == 40 || op == 41 || op == 62 || op == 63 { // cache control
		return
	}
	if resource := 4 * field(w.next, 16, 5); w.scalar[resource+1]&0xffff != 0 || field(w.word, 13, 1) != 0 {
		w.unsupported()
	}
	data, _ := w.registers(field(w.next, 23, 1))
	for lane := range w.active {
		address := field(w.word, 0, 12) + uint32(w.read(field(w.next, 24, 8), 'i', 0))/lanes
		address += field(w.word, 12, 1) * w.vector[field(w.next, 0, 8)][lane]
		w.access(op, w.privateAt(lane, address), lane, data, data, false)
	}
}

// access runs an opcode that FLAT and MUBUF share.
func (w *wave) access(op uint32, at place, lane int, data, result uint32, returns bool) {
	switch {
	case op >= 16 && op <= 23:
		w.load(result, lane, at([]int{1, 1, 2, 2, 4, 8, 12, 16}[op-16]), op == 17 || op == 19)
	case op >= 24 && op <= 31:
		w.store(data, lane, at([]int{1, 1, 2, 2, 4, 8, 12, 16}[op-24]), 2*int(bit(op == 25 || op == 27)))
	case op >= 64 && op&31 < 11:
		kind, words := "il"[op>>5&1], op>>5&1+1
		old := w.update(at, kind, flatAtomics[op&31], w.read(firstVector+data, kind, lane), w.read(firstVector+data+words, kind, lane))
		if returns {
			w.write(firstVector+result, kind, lane, old)
		}
	default:
		w.unsupported()
	}
}

var (
	flatAtomics   = []string{"swap", "cmpswap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor"}
	sharedAtomics = map[uint32]string{0: "add", 1: "sub", 5: "smin", 6: "smax", 7: "umin", 8: "umax", 9: "and", 10: "or", 11: "xor", 13: "swap", 16: "cmpswap"}
)

func (w *wave) update(at place, kind byte, op string, v, expected uint64) uint64 {
	data := at(width(kind) / 8)
	old := number(data)
	signed := func(v uint64) int64 { return int64(extract(v, 0, uint64(width(kind)), true)) }
	result := map[string]uint64{
		"swap": v, "cmpswap": []uint64{old, v}[bit(old == expected)], "add": old + v, "sub": old - v,
		"smin": uint64(min(signed(old), signed(v))), "smax": uint64(max(signed(old), signed(v))),
		"umin": min(old, v), "umax": max(old, v), "and": old & v, "or": old | v, "xor": old ^ v,
	}[op]
	copy(data, le.AppendUint64(nil, result))
	return old
}

var (
	sharedLoads  = map[uint32]int{54: 4, 57: 1, 58: 1, 59: 2, 60: 2, 118: 8, 254: 12, 255: 16}
	sharedStores = map[uint32]int{13: 4, 30: 1, 31: 2, 77: 8, 222: 12, 223: 16}
)

func (w *wave) runShared() {
	op, offset := field(w.word, 17, 8), field(w.word, 0, 16)
	data, result := w.registers(field(w.word, 25, 1))
	data2, before := data&^255+field(w.next, 16, 8), w.vector[data]
	kind, size := "il"[op>>6&1], 4<<(op>>6&1)
	for lane := range w.active {
		address := w.vector[field(w.next, 0, 8)][lane]
		at := w.sharedAt(address + offset)
		pair := func(i int, stride uint32) []byte {
			return w.sharedAt(address + field(offset, 8*i, 8)*uint32(size)<<(6*stride))(size)
		}
		switch low := op &^ 64; {
		case sharedLoads[op] > 0:
			w.load(result, lane, at(sharedLoads[op]), op == 57 || op == 59)
		case sharedStores[op] > 0:
			w.store(data, lane, at(sharedStores[op]), 0)
		case op == 63: // ds_bpermute_b32
			from := (address + offset) / 4 % lanes
			w.vector[result][lane] = before[from] * uint32(w.EXEC()>>from&1)
		case low == 14, low == 15:
			w.store(data, lane, pair(0, low-14), 0)
			w.store(data2, lane, pair(1, low-14), 0)
		case low == 55, low == 56:
			w.load(result, lane, pair(0, low-55), false)
			w.load(result+uint32(size/4), lane, pair(1, low-55), false)
		case op < 128 && sharedAtomics[op&31] != "":
			v, expected := w.read(firstVector+data, kind, lane), uint64(0)
			if op&31 == 16 {
				v, expected = w.read(firstVector+data2, kind, lane), v
			}
			if old := w.update(at, kind, sharedAtomics[op&31], v, expected); op&32 != 0 {
				w.write(firstVector+result, kind, lane, old)
			}
		default:
			w.unsupported()
		}
	}
}
