package acl

import (
	"bytes"
	"debug/elf"
	"slices"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/bif"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/ir"
)

// containerExtra holds the BIF that a stored image came in, so that writing it back
// keeps the header and the order of sections.
const containerExtra = "BIF container"

// isStored reports whether a BIF only carries this kind of image, which exists by itself too.
func isStored(kind ir.Kind) bool { return kind == ir.HSACO || kind == ir.SPIRV }

func sectionFor(kind ir.Kind) string {
	if kind == ir.SPIRV {
		return bif.SPIRVSection
	}
	return bif.TextSection
}

func reflect(kind ir.Kind, data []byte) (target string, entries []ir.Entry, err error) {
	if kind == ir.SPIRV {
		target, entries, err = spv.Reflect(data)
	} else {
		target, entries, err = amdgpu.Reflect(data)
	}
	return target, entries, diag.Within("in "+sectionFor(kind), err)
}

func decodeStored(x *ir.Executable, p *bif.Program, data []byte) (err error) {
	image := &ir.Image{Kind: p.Flavour, Data: p.Section(sectionFor(p.Flavour)).Contents()}
	x.Images = []*ir.Image{image}
	if image.Target, x.Entries, err = reflect(image.Kind, image.Data); err != nil {
		return err
	}
	x.Extras = append(x.Extras, ir.Extra{Name: containerExtra, Class: ir.Implied, Data: data})
	table := p.Section(bif.TableSection)
	if table == nil {
		return nil
	}
	if err := readTable(x, table.Contents(), int64(table.Offset), len(data)); err != nil {
		return err
	}
	values := commonValues(x.Entries)
	if len(values) == 0 || image.Kind != ir.SPIRV {
		return nil
	}
	// Values can size arrays and shared memory, so the module is reflected again with them.
	module, err := spv.Parse(image.Data)
	if err != nil {
		return err
	}
	var specialized ir.Executable
	if specialized.Entries, err = spv.NewReflector(module, values).Entries(); err != nil {
		return err
	}
	err = readTable(&specialized, table.Contents(), int64(table.Offset), len(data))
	x.Entries = specialized.Entries
	return err
}

// commonValues returns the specialization values, if all entries agree on them.
func commonValues(entries []ir.Entry) map[uint32]uint64 {
	values := map[uint32]uint64{}
	for _, agreeing := range []bool{false, true} {
		for i := range entries {
			for _, c := range entries[i].SpecConstants {
				if value, set := values[c.ID]; agreeing && set && (!c.Overridden || c.Value != value) {
					return nil
				} else if !agreeing && c.Overridden {
					values[c.ID] = c.Value
				}
			}
		}
	}
	return values
}

func buildStored(x *ir.Executable, f ir.Format) (*bif.File, error) {
	image := x.Images[0]
	if f != BIF31 {
		return nil, diag.Errorf(diag.Unsupported, "%s cannot hold %s code; write %s", f, image.Kind, BIF31)
	}
	_, reflected, err := reflect(image.Kind, image.Data)
	if err != nil {
		return nil, err
	}
	file, isNew, err := containerFor(x, reflected)
	if err != nil {
		return nil, err
	}
	table, section := writeTable(x, reflected), sectionFor(image.Kind)
	unchanged := !isNew && bytes.Equal(file.Section(section).Contents(), image.Data)
	old := file.Section(bif.TableSection)
	if old != nil {
		unchanged = unchanged && bytes.Equal(old.Contents(), table)
	}
	// A driver's file gains nothing of ours while its module says it all.
	needsTable := isNew || old != nil || !bytes.Equal(table, writeTable(&ir.Executable{Entries: reflected}, reflected))
	if p, err := file.Read(); !unchanged && (needsTable || err != nil || len(p.Entries()) > 0) {
		// Names come from the image and not from x, which keeps those that a strip removed.
		described := ir.Executable{Entries: reflected}
		if err := readTable(&described, table, 0, len(table)+len(image.Data)); err != nil {
			return nil, err
		}
		file.Describe(described.Entries)
	}
	if err := file.Put(section, image.Data); err != nil {
		return nil, err
	}
	if needsTable {
		if err := file.Put(bif.TableSection, table); err != nil {
			return nil, err
		}
	}
	return file, storeExtras(file, x.Extras)
}

// containerFor returns the BIF that x came in if that still fits, or a new one.
func containerFor(x *ir.Executable, kernels []ir.Entry) (file *bif.File, isNew bool, err error) {
	image := x.Images[0]
	if container := iree.FindExtra(x.Extras, containerExtra); container != nil {
		if file, err = bif.Parse(container); err != nil || file.Kind() == image.Kind {
			return file, false, err
		}
	}
	architecture := "hsail64"
	if slices.ContainsFunc(kernels, hasNarrowPointers) {
		architecture = "hsail"
	}
	header := bif.HeaderForChip(architecture, image.Target)
	if image.Kind == ir.SPIRV {
		header.Type = elf.ET_REL // a driver still has to compile it
	}
	return bif.New(header), true, nil
}

func hasNarrowPointers(e ir.Entry) bool {
	return slices.ContainsFunc(e.Resources, func(r ir.Resource) bool { return r.Kind == ir.GlobalBuffer && r.Size == 4 })
}
