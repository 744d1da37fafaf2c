package amdgpu

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// Version 2 has notes of the owner "AMD", and a symbol type for kernels.
const (
	noteISAV2      = 3
	noteMetadataV2 = 10
	symbolKernelV2 = elf.SymType(10)
)

// ChipOfISA returns today's name for the numbers in an old ISA note. On gfx9, an odd
// stepping was the even one with xnack.
func ChipOfISA(major, minor, stepping uint32) string {
	switch first := major == 8 && minor == 0; {
	case first && stepping == 0:
		stepping = 2
	case first && stepping == 4:
		stepping = 3
	case major == 9 && stepping < 8:
		stepping &^= 1
	}
	return fmt.Sprintf("gfx%d%d%x", major, minor, stepping)
}

// reflectV2 lists a version 2 code object.
func (o *object) reflectV2() (string, []ir.Entry, error) {
	target := o.target.Processor.Name
	described := map[string]ir.Entry{}
	if index := o.file.IndexOfType(elf.SHT_NOTE); index != 0 {
		s := &o.file.Sections[index]
		notes, err := elfedit.Notes(s.Data, int64(s.Offset))
		if err != nil {
			return "", nil, err
		}
		for _, note := range notes {
			switch {
			case note.Type == noteISAV2 && len(note.Data) >= 16 && o.target.Processor.Generation == 0:
				target = ChipOfISA(le.Uint32(note.Data[4:]), le.Uint32(note.Data[8:]), le.Uint32(note.Data[12:]))
			case note.Type == noteMetadataV2:
				readYAMLKernels(string(note.Data), described)
			}
		}
	}
	table := o.file.IndexOfType(elf.SHT_SYMTAB)
	if table == 0 {
		table = o.file.IndexOfType(elf.SHT_DYNSYM)
	}
	if table == 0 {
		return target, nil, nil
	}
	symbols, err := o.file.Symbols(table)
	var entries []ir.Entry
	for i := range symbols {
		if s := &symbols[i]; s.Type() == symbolKernelV2 {
			e := described[s.Name]
			e.Name, e.Stage = strings.Clone(s.Name), ir.Kernel
			entries = append(entries, e)
		}
	}
	return target, entries, err
}

// readYAMLKernels reads the metadata as LLVM lays it out, a key to a line:
// kernels start at two spaces of indentation, and arguments at six.
func readYAMLKernels(text string, kernels map[string]ir.Entry) {
	var e ir.Entry
	var end uint64 // of the last argument
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimLeft(line, " -"), ":")
		value = strings.Trim(value, " '\n")
		number, _ := strconv.ParseUint(value, 10, 32)
		switch {
		case strings.HasPrefix(line, "  - "):
			e, end = ir.Entry{Name: value}, 0
		case strings.HasPrefix(line, "      - "):
			e.Resources = append(e.Resources, ir.Resource{})
		case key == "ReqdWorkGroupSize":
			_, _ = fmt.Sscanf(value, "[ %d, %d, %d ]", &e.Workgroup[0], &e.Workgroup[1], &e.Workgroup[2]) // stays unknown otherwise
		case key == "GroupSegmentFixedSize":
			e.FixedShared = uint32(number)
		}
		if n := len(e.Resources); n > 0 {
			switch arg := &e.Resources[n-1]; key {
			case "Name":
				arg.Name = value
			case "TypeName":
				arg.Type = value
			case "Size":
				arg.Size = uint32(number)
			case "Align":
				arg.Offset = uint32(wire.Align(end, number))
				end = uint64(arg.Offset) + uint64(arg.Size)
			case "ValueKind":
				arg.Kind, arg.Hidden = ir.ResourceKind(snakeCase(value)), strings.HasPrefix(value, "Hidden")
			}
		}
		kernels[e.Name] = e
	}
}

func snakeCase(camel string) string {
	var b strings.Builder
	for i, r := range camel {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
