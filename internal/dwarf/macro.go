package dwarf

import "github.com/exelink/exelink/internal/wire"

// macroOperands has the forms of each DW_MACRO, but for those that refer to a
// supplementary file.
var macroOperands = [256][]form{
	0x01: {formUdata, formString}, // define
	0x02: {formUdata, formString}, // undef
	0x03: {formUdata, formUdata},  // start_file
	0x04: {},                      // end_file
	0x05: {formUdata, formStrp},
	0x06: {formUdata, formStrp},
	0x07: {formSecOffset}, // import
	0x0b: {formUdata, formStrx},
	0x0c: {formUdata, formStrx},
}

// linkMacros does .debug_macro, of DWARF 5 or as GNU added it to DWARF 4. The
// older .debug_macinfo holds no offsets.
func (o *object) linkMacros() error {
	const wideFlag, lineFlag, operandsFlag = 1, 2, 4
	o.clone(debugMacro)
	r := o.reader(debugMacro, 0)
	for r.Len() > 0 {
		e := encoding{version: chunk{Reader: r}.version(debugMacro, 4, 5)}
		flags := r.U8()
		e.wide = flags&wideFlag != 0
		if flags&lineFlag != 0 {
			at := r.Pos()
			o.point(r, debugMacro, at, debugLine, o.lineTable(r, r.Word(e.wide), ""))
		}
		if flags&operandsFlag != 0 {
			r.Fail(unsupportedf(debugMacro, "operations of a vendor's own"))
		}
		for op := r.U8(); op != 0; op = r.U8() {
			o.linkMacro(r, e, op)
		}
	}
	return r.Err()
}

func (o *object) linkMacro(r *wire.Reader, e encoding, op uint8) {
	if macroOperands[op] == nil {
		r.Fail(unsupportedf(debugMacro, "the operation %#x", op))
	}
	for _, form := range macroOperands[op] {
		switch form {
		case formStrp:
			o.linkNext(r, debugMacro, debugStr, e.wide)
		case formSecOffset:
			o.linkNext(r, debugMacro, debugMacro, e.wide)
		default:
			e.read(r, debugMacro, form)
		}
	}
}
