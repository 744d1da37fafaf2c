package link

import (
	"errors"
	"slices"

	"github.com/exelink/exelink/formats/spirv"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/internal/spv/layout"
	"github.com/exelink/exelink/internal/spv/spvlink"
	"github.com/exelink/exelink/ir"
)

// fitSPIRV moves into the modules what the format has no field for, and gives the
// entries the layouts that it asks for.
func (e *emitter) fitSPIRV() error {
	storage := spvlink.InCode
	switch f := e.row.Format; {
	case f == spirv.SPVE201910 || f == spirv.SPVE202003 || f == spirv.SPVE202011:
		storage = spvlink.OneTable
	case f.Name() == "bif":
		storage = spvlink.PerEntry
	}
	// Entries of one module that disagree on a value make it several.
	linked := !e.row.ManyImages || e.mustLink()
	if err := e.apply(spvlink.FitValues(e.x, storage, linked)); err != nil {
		return err
	}
	if e.row.Bare || storage == spvlink.PerEntry {
		return nil
	}
	if e.x.Format.Name() != e.row.Format.Name() {
		if err := e.checkFitForIREE(); err != nil {
			return err
		}
	}
	// After the link, nothing says which file an entry came from.
	var tagErr, layoutErr error
	if e.row.Format == spirv.SPVE201910 || e.row.Format == spirv.SPVE202003 {
		_, tagErr = layout.DispatchTag(e.x.Entries)
	}
	if e.row.Format == spirv.SPVE201910 || e.row.Format.Name() == spirv.VKE202408.Name() {
		layoutErr = e.declareLayouts()
	}
	return errors.Join(tagErr, layoutErr)
}

func (e *emitter) checkFitForIREE() error {
	if i := slices.IndexFunc(e.x.Entries, func(entry ir.Entry) bool { return entry.Stage != ir.Compute }); i >= 0 {
		entry := &e.x.Entries[i]
		e.notices = append(e.notices, diag.Warnf("not-compute", entry.Image.Origin, "entry %q is for the %s stage, and IREE runs only compute shaders", entry.Name, entry.Stage))
	}
	if image := e.x.Images[0]; len(e.x.Images) == 1 && len(image.Dropped) == 0 {
		return spvlink.CheckImports(image)
	}
	return nil // the link checks them
}

// declareLayouts derives a layout from the code of each entry that has none, and
// unites them all if the format holds only one.
func (e *emitter) declareLayouts() error {
	e.x = clone(e.x)
	var errs []error
	derived := make([]bool, len(e.x.Entries))
	for i := range e.x.Entries {
		if entry := &e.x.Entries[i]; !layout.IsDeclared(entry) {
			var err error
			entry.Resources, err = layout.Derive(entry)
			derived[i], errs = true, append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil || len(e.x.Entries) == 0 {
		return err
	}
	unused := unusedDescriptors{}
	if e.row.Format == spirv.SPVE201910 {
		p, err := layout.Unite(e.x.Entries)
		if err != nil {
			return err
		}
		mixed := slices.Contains(derived, false)
		if !mixed {
			e.settleGaps(&p, &e.x.Entries[0], unused, e.x.Images...)
		}
		for i := range e.x.Entries {
			entry := &e.x.Entries[i]
			if mixed && derived[i] && !p.InNumberOrder(entry) {
				e.notices = append(e.notices, diag.Warnf("binding-order", entry.Image.Origin, "entry %q had no layout and takes that of the other inputs, where argument i is not its binding i; pass its buffers in the order that `exelink list -l` shows, or write vke1", entry.Name))
			}
			p.Declare(entry)
		}
		return nil
	}
	for i := range e.x.Entries {
		if entry := &e.x.Entries[i]; derived[i] {
			p, err := layout.Of(entry)
			if err != nil {
				return err
			}
			e.settleGaps(&p, entry, unused, entry.Image)
			p.Declare(entry)
		}
	}
	return nil
}

// settleGaps deals with binding numbers that the code skips. Such a number is an argument
// if the module declares it, or came from IREE's compiler, which leaves ignored buffers out.
func (e *emitter) settleGaps(p *layout.Pipeline, entry *ir.Entry, unused unusedDescriptors, images ...*ir.Image) {
	if entry.Stage != ir.Compute {
		return
	}
	p.FillGaps(func(set, binding uint32) (ir.ResourceKind, uint32) {
		for _, image := range images {
			if r := unused.of(image)[[2]uint32{set, binding}]; r != nil {
				return r.Kind, r.Count
			}
		}
		if e.x.Format.Name() == spirv.SPVE201910.Name() {
			return ir.StorageBuffer, 1
		}
		return "", 0
	})
	if gaps := p.Gaps(); len(gaps) > 0 {
		e.notices = append(e.notices, diag.Warnf("binding-gap", entry.Image.Origin, "the layout of entry %q skips binding %d of set %d, which the code does not use; IREE binds by position, so its caller must pass no argument for it", entry.Name, gaps[0], p.BufferSet))
	}
}

// unusedDescriptors remembers, by set and binding, what each image declares and no entry uses.
type unusedDescriptors map[*ir.Image]map[[2]uint32]*ir.Resource

func (u unusedDescriptors) of(image *ir.Image) map[[2]uint32]*ir.Resource {
	if u[image] != nil {
		return u[image]
	}
	u[image] = map[[2]uint32]*ir.Resource{}
	if m, err := spv.Parse(image.Data); err == nil { // reading the output back reports an error
		declared, _ := spv.NewReflector(m, nil).Declared()
		for i := range declared.Resources {
			if r := &declared.Resources[i]; r.Descriptor && r.Unused {
				u[image][[2]uint32{r.Set, r.Binding}] = r
			}
		}
	}
	return u[image]
}
