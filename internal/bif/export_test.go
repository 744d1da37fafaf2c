package bif

// Rewrite writes a file anew with none of the short cuts for unchanged data. Binary
// metadata is made from the IR. It also returns how much of that there was.
func Rewrite(data []byte) (out []byte, blobs int, err error) {
	f, err := Parse(data)
	if err != nil {
		return nil, 0, err
	}
	p, err := f.Read()
	if err != nil {
		return nil, 0, err
	}
	for i, e := range p.Entries() {
		if k := p.kernels[i]; k.metadata != nil && !p.isVersion2() {
			p.replace(k.described, metadataOf(&e, k.layout).bytes())
			blobs++
		}
	}
	f.original = nil
	out, err = f.Bytes()
	return out, blobs, err
}

// HasProgramData is the check that guards edits of BIF 3.0.
var HasProgramData = (*Program).hasProgramData
