package link

import (
	"errors"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/bif"
	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// upgradeBIF replaces each hsail-co image with a current code object.
func (e *emitter) upgradeBIF() error {
	e.notices = append(e.notices, diag.Warnf("legacy-arguments", origin(e.x),
		"kernels from a BIF keep their arguments after 48 hidden bytes, so they need a launcher that follows the metadata, as HIP and ROCm's OpenCL do; this conversion has not been tested on AMD hardware"))
	return e.replaceLegacyImages(func(image *ir.Image) bool { return image.Kind == ir.HSAILCO }, e.upgrade)
}

func (e *emitter) upgrade(image *ir.Image, entries []ir.Entry) (*ir.Image, []ir.Entry, []ir.Notice, error) {
	minimal, notices, err := bif.Upgrade(image, entries)
	if err != nil {
		return nil, nil, nil, err
	}
	current := &ir.Image{Kind: ir.HSACO, Origin: image.Origin}
	if current.Data, err = amdgpu.Relink(minimal); err != nil {
		return nil, nil, nil, err
	}
	var found []ir.Entry
	if current.Target, found, err = amdgpu.Reflect(current.Data); err != nil {
		return nil, nil, nil, err
	}
	if err := e.checkLegacyArguments(found); err != nil {
		return nil, nil, nil, err
	}
	return current, found, notices, nil
}

// checkLegacyArguments refuses upgraded kernels that IREE would not launch as their
// code expects. Its HIP drivers let HIP place each argument; its HSA driver does not.
func (e *emitter) checkLegacyArguments(entries []ir.Entry) error {
	if e.row.Bare || e.writesBIF() {
		return nil
	}
	if route := e.row.RouteFrom(ir.HSAILCO); route.Method == catalog.Refused {
		return diag.Errorf(diag.Unsupported, "its %s code cannot go into %s: %s", ir.HSAILCO, e.row.Format, route.Reason)
	}
	var errs []error
	for i := range entries {
		var hasValues bool
		for _, arg := range entries[i].Resources {
			isValue := arg.Kind == ir.ByValue && arg.Size == 4
			if hasValues = hasValues || isValue; !arg.Hidden && !isValue && (arg.Kind != ir.GlobalBuffer || hasValues) {
				errs = append(errs, diag.Errorf(diag.Unsupported, "argument %q of %q (%s) does not fit what IREE passes, which is buffers followed by 32-bit values; write a bare .hsaco instead", arg.Name, entries[i].Name, arg.Type))
				break
			}
		}
	}
	return errors.Join(errs...)
}
