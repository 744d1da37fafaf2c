package main

import (
	"log"
	"slices"
)

// Each region has 4 GiB of addresses to itself, so that a stray access faults.
const (
	imageBase       = 0x7f00_0000_0000
	argsBase        = 1 << 32
	packetBase      = 2 << 32
	queueBase       = 3 << 32
	sharedAperture  = 4 << 32
	privateAperture = 5 << 32
	firstBuffer     = 16 << 32

	lanes    = 64
	maxSteps = 50_000_000
)

type machine struct {
	chip                       string
	image, args, packet, queue []byte
	buffers                    [][]byte
	steps                      int
}

func (m *machine) gfx8() bool { return m.chip[3] == '8' }
func (m *machine) cdna() bool { return m.chip == "gfx90a" || m.chip == "gfx942" }

func within(region []byte, what string, at uint64, n int) []byte {
	if at > uint64(len(region)) || uint64(n) > uint64(len(region))-at {
		log.Panicf("%d bytes at %#x are outside %s of %d bytes", n, at, what, len(region))
	}
	return region[at:][:n]
}

func (m *machine) at(address uint64, n int) []byte {
	base, offset := address>>32<<32, address&0xffffffff
	switch index := (base - firstBuffer) >> 32; {
	case base == imageBase:
		return within(m.image, "the image", offset, n)
	case base == argsBase:
		return within(m.args, "the arguments", offset, n)
	case base == packetBase:
		return within(m.packet, "the dispatch packet", offset, n)
	case base == queueBase:
		return within(m.queue, "the queue", offset, n)
	case index < uint64(len(m.buffers)):
		return within(m.buffers[index], "a buffer", offset, n)
	}
	return within(nil, "any memory", address, n)
}

// kernel is what both kinds of header say about starting a wavefront.
type kernel struct {
	entry                 uint64
	rsrc2, userRegisters  uint32
	shared, private       uint32
	preloaded, preloadsAt int
}

func (m *machine) descriptor(address uint64) kernel {
	d := m.at(address, 64)
	k := kernel{
		entry: address + le.Uint64(d[16:]), rsrc2: le.Uint32(d[52:]), userRegisters: uint32(le.Uint16(d[56:])),
		shared: le.Uint32(d), private: le.Uint32(d[4:]),
		preloaded: int(le.Uint16(d[58:]) & 0x7f), preloadsAt: int(le.Uint16(d[58:]) >> 7),
	}
	if k.preloaded > 0 {
		k.entry += 256 // past the prologue for firmware that cannot preload
	}
	return k
}

// legacyHeader reads an amd_kernel_code_t.
func (m *machine) legacyHeader(address uint64) kernel {
	h := m.at(address, 256)
	return kernel{
		entry: address + le.Uint64(h[16:]), rsrc2: le.Uint32(h[52:]), userRegisters: le.Uint32(h[56:]),
		private: le.Uint32(h[60:]), shared: le.Uint32(h[64:]),
	}
}

func (m *machine) dispatch(k kernel, l launch) {
	// Compilers widen a load of the last arguments, which the segment's alignment allows.
	m.args = append(slices.Clone(l.Args), make([]byte, 64)...)
	for offset, buffer := range l.Pointers {
		le.PutUint64(m.args[offset:], firstBuffer+uint64(buffer)<<32)
	}
	m.packet, m.queue = make([]byte, 64), make([]byte, 256)
	le.PutUint32(m.queue[0x40:], sharedAperture>>32)
	le.PutUint32(m.queue[0x44:], privateAperture>>32)
	m.packet[2] = 1
	for i := range 3 {
		l.Groups[i], l.Workgroup[i] = max(l.Groups[i], 1), max(l.Workgroup[i], 1)
		le.PutUint16(m.packet[4+2*i:], uint16(l.Workgroup[i]))
		le.PutUint32(m.packet[12+4*i:], l.Workgroup[i]*l.Groups[i])
		if l.Workgroup[i]*l.Groups[i] > 1 {
			m.packet[2] = byte(i + 1)
		}
	}
	le.PutUint32(m.packet[24:], k.private)
	le.PutUint32(m.packet[28:], k.shared+l.DynamicShared)
	le.PutUint64(m.packet[40:], argsBase)
	for n := range l.Groups[0] * l.Groups[1] * l.Groups[2] {
		m.runGroup(k, l, coordinates(n, l.Groups))
	}
}

func coordinates(n uint32, size [3]uint32) [3]uint32 {
	return [3]uint32{n % size[0], n / size[0] % size[1], n / size[0] / size[1]}
}

// runGroup runs each wavefront up to its next barrier, until all have ended.
func (m *machine) runGroup(k kernel, l launch, group [3]uint32) {
	// Shared memory starts as rubbish, as it does on a chip.
	shared := slices.Repeat([]byte{0xa5}, int(k.shared+l.DynamicShared))
	var waves []*wave
	for item := range l.Workgroup[0] * l.Workgroup[1] * l.Workgroup[2] {
		lane := item % lanes
		if lane == 0 {
			waves = append(waves, m.startWave(k, l, group, shared))
		}
		w, id := waves[len(waves)-1], coordinates(item, l.Workgroup)
		w.SetEXEC(w.EXEC() | 1<<lane)
		for i := range k.rsrc2>>11&3 + 1 {
			if m.cdna() {
				w.vector[0][lane] |= id[i] << (10 * i)
			} else {
				w.vector[i][lane] = id[i]
			}
		}
	}
	for len(waves) > 0 {
		waves = slices.DeleteFunc(waves, (*wave).runToBarrier)
	}
}

func (m *machine) startWave(k kernel, l launch, group [3]uint32, shared []byte) *wave {
	w := newWave(m, k.entry, shared)
	var user []uint32
	pointer := func(address uint64) []uint32 { return []uint32{uint32(address), uint32(address >> 32)} }
	for bit, words := range [][]uint32{
		{0, 0, 0, 0}, pointer(packetBase), pointer(queueBase), pointer(argsBase), {0, 0}, {0, 0}, {k.private},
		{l.Groups[0]}, {l.Groups[1]}, {l.Groups[2]},
	} {
		if k.userRegisters>>bit&1 != 0 {
			user = append(user, words...)
		}
	}
	for i := range k.preloaded {
		user = append(user, le.Uint32(m.args[4*(k.preloadsAt+i):]))
	}
	copy(w.scalar[:], user)
	next := k.rsrc2 >> 1 & 31
	for i, id := range group {
		if k.rsrc2>>(7+i)&1 != 0 {
			w.scalar[next] = id
			next++
		}
	}
	return w
}
