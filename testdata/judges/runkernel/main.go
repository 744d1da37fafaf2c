// Command runkernel executes AMD machine code for gfx8 and gfx9 chips.
//
//	runkernel REQUEST.json
//
// The request is a judge.Emulation, and the buffers after its last launch are
// printed as JSON. The arithmetic is mgpusim's wherever it has the instruction.
// This program adds dispatch, memory, operand encodings and the missing ones.
package main

import (
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
)

var le = binary.LittleEndian

type request struct {
	File, Image, Chip string
	Buffers           [][]byte
	Launches          []launch
}

type launch struct {
	Kernel            string
	Header            uint64
	Args              []byte
	Pointers          map[int]int
	Groups, Workgroup [3]uint32
	DynamicShared     uint32
}

var chips = map[byte]string{
	0x28: "gfx801", 0x29: "gfx802", 0x2a: "gfx803", 0x2c: "gfx900", 0x2f: "gfx906", 0x30: "gfx908", 0x3f: "gfx90a", 0x4c: "gfx942",
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: runkernel REQUEST.json")
	}
	var r request
	if err := json.Unmarshal(must(os.ReadFile(os.Args[1])), &r); err != nil {
		log.Fatal(err)
	}
	m := &machine{chip: r.Chip, buffers: r.Buffers}
	descriptors := map[string]uint64{}
	if r.File != "" {
		f := must(elf.Open(r.File))
		symbols := must(f.DynamicSymbols())
		for _, s := range symbols {
			descriptors[s.Name] = s.Value
		}
		if m.chip == "" {
			m.chip = chips[must(os.ReadFile(r.File))[48]]
		}
		if r.Image == "" {
			m.image = load(f, symbols)
		}
	}
	if r.Image != "" {
		m.image = must(os.ReadFile(r.Image))
	}
	if len(m.chip) != 6 || m.chip < "gfx8" {
		log.Fatalf("only gfx8 and gfx9 chips are emulated, not %q", m.chip)
	}
	m.image = append(m.image, make([]byte, 8)...) // the decoder looks one word ahead
	for _, l := range r.Launches {
		at, found := descriptors[l.Kernel+".kd"]
		switch {
		case l.Kernel == "":
			m.dispatch(m.legacyHeader(imageBase+l.Header), l)
		case found:
			m.dispatch(m.descriptor(imageBase+at), l)
		default:
			log.Fatal("no kernel ", l.Kernel)
		}
	}
	must(os.Stdout.Write(must(json.Marshal(m.buffers))))
}

// load lays a code object out at imageBase.
func load(f *elf.File, symbols []elf.Symbol) (image []byte) {
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		image = append(image, make([]byte, max(0, int(p.Vaddr+p.Memsz)-len(image)))...)
		if p.Filesz > 0 {
			must(p.ReadAt(image[p.Vaddr:][:p.Filesz], 0))
		}
	}
	s := f.Section(".rela.dyn")
	if s == nil {
		return image
	}
	for r := must(s.Data()); len(r) >= 24; r = r[24:] {
		v := imageBase + le.Uint64(r[16:])
		if n := le.Uint32(r[12:]); n != 0 { // ABS64; otherwise RELATIVE64
			if symbols[n-1].Section == elf.SHN_UNDEF {
				log.Fatal("undefined: ", symbols[n-1].Name)
			}
			v += symbols[n-1].Value
		}
		le.PutUint64(image[le.Uint64(r):], v)
	}
	return image
}
