package link

import (
	"errors"
	"slices"

	"github.com/exelink/exelink/formats/spirv"
	"github.com/exelink/exelink/internal/diag"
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
	if len(e.x.Images) == 1 && e.x.Format.Name() != e.row.Format.Name() {
		if err := spvlink.CheckImports(e.x.Images[0]); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(e.x.Entries, func(entry ir.Entry) bool { return entry.Stage != ir.Compute }); i >= 0 {
		entry := &e.x.Entries[i]
		e.notices = append(e.notices, diag.Warnf("not-compute", entry.Image.Origin, "entry %q is for the %s stage, and IREE runs only compute shaders", entry.Name, entry.Stage))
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
	if e.row.Format == spirv.SPVE201910 {
		p, err := layout.Unite(e.x.Entries)
		if err != nil {
			return err
		}
		if !slices.Contains(derived, false) {
			e.settleGaps(&p, &e.x.Entries[0])
		}
		for i := range e.x.Entries {
			p.Declare(&e.x.Entries[i])
		}
		return nil
	}
	for i := range e.x.Entries {
		if entry := &e.x.Entries[i]; derived[i] {
			p, err := layout.Of(entry)
			if err != nil {
				return err
			}
			e.settleGaps(&p, entry)
			p.Declare(entry)
		}
	}
	return nil
}

// settleGaps deals with binding numbers that the code skips. In code from one of
// IREE's files they are arguments; of a bare module, nothing says so.
func (e *emitter) settleGaps(p *layout.Pipeline, entry *ir.Entry) {
	switch gaps := p.Gaps(); {
	case len(gaps) == 0 || entry.Stage != ir.Compute:
	case e.x.Format.Name() == spirv.SPVE201910.Name():
		p.FillGaps()
	default:
		e.notices = append(e.notices, diag.Warnf("binding-gap", entry.Image.Origin, "the layout of entry %q skips binding %d of set %d, which the code does not use; IREE binds by position, so its caller must pass no argument for it", entry.Name, gaps[0], p.BufferSet))
	}
}
