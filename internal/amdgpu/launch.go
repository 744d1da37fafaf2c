package amdgpu

import (
	"errors"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// CheckBlockSizes refuses the block sizes that the entries' kernels were not compiled for.
func CheckBlockSizes(image *ir.Image, entries []ir.Entry) error {
	o, err := open(image.Data)
	if err != nil {
		return diag.In(image.Origin, err)
	}
	return diag.In(image.Origin, o.checkBlockSizes(entries))
}

func (o *object) kernelsByName() map[string]*kernel {
	byName := make(map[string]*kernel, len(o.kernels))
	for i := len(o.kernels) - 1; i >= 0; i-- {
		byName[o.kernels[i].name] = &o.kernels[i]
	}
	return byName
}

func (o *object) checkBlockSizes(entries []ir.Entry) error {
	const maxSizeKey = ".max_flat_workgroup_size"
	var errs []error
	kernels := o.kernelsByName()
	for i := range entries {
		k, size := kernels[entries[i].Name], entries[i].Workgroup
		if k == nil || size == [3]uint32{} {
			continue
		}
		var compiled ir.Entry
		errs = append(errs, k.describe(&compiled))
		required, most := compiled.Workgroup, k.numbers(maxSizeKey)[maxSizeKey]
		switch threads := float64(size[0]) * float64(size[1]) * float64(size[2]); {
		case required != [3]uint32{} && size != required:
			errs = append(errs, diag.Errorf(diag.Invalid, "entry %q has the block size %d,%d,%d, but its code requires %d,%d,%d; use that size", k.name, size[0], size[1], size[2], required[0], required[1], required[2]))
		case most != 0 && threads > float64(most):
			errs = append(errs, diag.Errorf(diag.Invalid, "entry %q has the block size %d,%d,%d, but its code allows at most %d threads; use a smaller size", k.name, size[0], size[1], size[2], most))
		}
	}
	return errors.Join(errs...)
}
