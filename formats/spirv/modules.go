package spirv

import (
	"fmt"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/internal/spv/layout"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// module is an image with what reflection says about its entry points.
type module struct {
	image   *ir.Image
	entries map[string][]*ir.Entry
}

var moduleCode = flat.Slot{Index: 0, Name: "code"}

// decoder builds an executable from modules and the tables around them.
type decoder struct {
	x       *ir.Executable
	modules []module
	// budget bounds what entries get by sharing a layout or an entry point.
	budget wire.Budget
}

func newDecoder(data []byte, f ir.Format) *decoder {
	return &decoder{x: &ir.Executable{Format: f}, budget: wire.NewBudget(len(data))}
}

// codeOf returns the code of each table in a list of modules.
func codeOf(root flat.Table, slot flat.Slot) [][]byte {
	var code [][]byte
	for _, t := range root.Tables(slot) {
		code = append(code, t.Known("ShaderModuleDef", 1).Vector(moduleCode, 4))
	}
	if len(code) == 0 {
		root.Failf(slot, "there is no module")
	}
	return code
}

func (d *decoder) readModules(code [][]byte, values map[uint32]uint64) error {
	// A table may point at one module again and again.
	first, original := map[*byte]int{}, make([]int, len(code))
	for i, data := range slices.Backward(code) {
		if len(data) > 0 {
			first[&data[0]] = i
		}
	}
	d.modules = make([]module, len(code))
	err := parallel.Each(len(code), func(i int) (err error) {
		if original[i] = i; len(code[i]) > 0 {
			original[i] = first[&code[i][0]]
		}
		if original[i] == i {
			d.modules[i], err = readModule(code[i], values)
		}
		if err != nil {
			return diag.Within(fmt.Sprintf("in module %d", i), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range d.modules {
		if original[i] != i {
			d.modules[i] = module{new(*d.modules[original[i]].image), d.modules[original[i]].entries}
		}
		d.x.Images = append(d.x.Images, d.modules[i].image)
	}
	return nil
}

func readModule(code []byte, values map[uint32]uint64) (module, error) {
	parsed, err := spv.Parse(code)
	if err != nil {
		return module{}, err
	}
	entries, err := spv.NewReflector(parsed, values).Entries()
	if err != nil {
		return module{}, err
	}
	m := module{&ir.Image{Kind: ir.SPIRV, Target: parsed.Target(), Data: code}, make(map[string][]*ir.Entry, len(entries))}
	for i := range entries {
		m.entries[entries[i].Name] = append(m.entries[entries[i].Name], &entries[i])
	}
	return m, nil
}

// export is a row of a file's table of entry points.
type export struct {
	module uint32
	name   string
}

// addEntries looks up each export. The tables hold no stages, so a name that serves
// several means the compute one, unless the table repeats it as often as the module.
// A name that the module lacks is left for verify to report.
func (d *decoder) addEntries(exports []export) error {
	total, seen := map[export]int{}, map[export]int{}
	for _, e := range exports {
		total[e]++
	}
	d.x.Entries = make([]ir.Entry, len(exports))
	for i, e := range exports {
		m := d.modules[e.module]
		entry, found := ir.Entry{Name: e.name, Stage: ir.Compute}, m.entries[e.name]
		if len(found) == total[e] {
			entry = *found[seen[e]]
		} else if len(found) > 0 {
			entry = *found[max(slices.IndexFunc(found, func(e *ir.Entry) bool { return e.Stage == ir.Compute }), 0)]
		}
		entry.Image = m.image
		d.x.Entries[i] = entry
		seen[e]++
		if err := d.charge(len(found) + len(entry.Resources) + len(entry.SpecConstants) + len(entry.Inputs) + len(entry.Outputs) + len(entry.Shared)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) charge(items int) error {
	const cost = 32
	return d.budget.Spend("entry_points", cost*uint64(items))
}

func (d *decoder) declare(p *layout.Pipeline, e *ir.Entry) error {
	if err := d.charge(p.Size() + len(p.Sets)); err != nil {
		return err
	}
	p.Declare(e)
	return nil
}

func writeCode(b *flat.Builder, image *ir.Image) flat.Ref {
	return b.Vector(spv.LittleEndian(image.Data), 4, 4)
}

// writeModules writes a list of modules, and returns the ordinal of each.
func writeModules(b *flat.Builder, images []*ir.Image) (flat.Ref, map[*ir.Image]uint32) {
	ordinals := make(map[*ir.Image]uint32, len(images))
	for i, image := range slices.Backward(images) {
		ordinals[image] = uint32(i)
	}
	return flat.List(b, images, func(image *ir.Image) flat.Ref { return b.Table(moduleCode.Ref(writeCode(b, image))) }), ordinals
}
