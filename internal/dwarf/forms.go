package dwarf

import "github.com/exelink/exelink/internal/wire"

// form is a DW_FORM: how a value is encoded.
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formUnknown       form = 0xffff
)

func readForm(r *wire.Reader) form { return form(min(r.Uleb(), uint64(formUnknown))) }

func (f form) isAddressIndex() bool {
	return f == formAddrx || f >= formAddrx1 && f <= formAddrx4 || f == formGNUAddrIndex
}

func (f form) isAddress() bool { return f == formAddr || f.isAddressIndex() }

func (f form) isStringIndex() bool { return f == formStrx || f >= formStrx1 && f <= formStrx4 }

func (f form) isBlock() bool {
	return f == formBlock || f == formBlock1 || f == formBlock2 || f == formBlock4
}

// stringTable returns the section that the form is an offset into, if any.
func (f form) stringTable() (s section, ok bool) {
	if f == formLineStrp {
		return debugLineStr, true
	}
	return debugStr, f == formStrp
}

// encoding is what the size of a value depends on, beside its form.
type encoding struct {
	version uint16
	wide    bool
}

// fixedSize returns the size that all values of a form have, if they do.
func (e encoding) fixedSize(f form) (size uint64, ok bool) {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0, true
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1, true
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2, true
	case formStrx3, formAddrx3:
		return 3, true
	case formData4, formRef4, formStrx4, formAddrx4:
		return 4, true
	case formAddr, formData8, formRef8, formRefSig8:
		return 8, true
	case formData16:
		return 16, true
	case formStrp, formLineStrp, formSecOffset:
		return offsetSize(e.wide), true
	case formRefAddr:
		return offsetSize(e.wide || e.version == 2), true
	}
	return 0, false
}

// field is a value and its place. The value of a block is its length.
type field struct {
	form           form
	at, end, value uint64
}

// read reads a value of the given form from the section s.
func (e encoding) read(r *wire.Reader, s section, f form) field {
	at := r.Pos()
	var value uint64
	switch f {
	case formUdata, formSdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex:
		value = r.Uleb()
	case formExprloc, formBlock:
		value = r.Uleb()
		r.Skip(value)
	case formBlock1, formBlock2, formBlock4:
		value = readNumber(r, [...]uint64{formBlock1: 1, formBlock2: 2, formBlock4: 4}[f])
		r.Skip(value)
	case formString:
		r.CString()
	default:
		size, ok := e.fixedSize(f)
		if !ok {
			r.Fail(unsupportedf(s, "the form %#x", uint16(f)))
		}
		value = readNumber(r, size)
	}
	return field{f, at, r.Pos(), value}
}

func readNumber(r *wire.Reader, size uint64) (value uint64) {
	switch size {
	case 4:
		return uint64(r.U32())
	case 8:
		return r.U64()
	}
	for i, b := range r.Bytes(size) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// overwrite stores a number that is no larger than the old one in its place.
func (f field) overwrite(data []byte, value uint64) {
	leb := f.form == formUdata || f.form == formSdata
	for at := f.at; at < f.end; at++ {
		if leb {
			data[at] = data[at]&0x80 | byte(value)&0x7f
			value >>= 7
		} else {
			data[at] = byte(value)
			value >>= 8
		}
	}
}
