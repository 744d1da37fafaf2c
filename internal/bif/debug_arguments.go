package bif

import (
	"fmt"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// The code does not change with its metadata, so these edits touch only the end
// of the list, where no other argument moves.

func (p *Program) describedKernel(name string) (*kernel, error) {
	k, err := p.kernel(name)
	if err == nil && (k.metadata == nil || p.Flavour == ir.SPIRV || p.Flavour == ir.HSACO) {
		return nil, diag.Errorf(diag.Unsupported, "the arguments of %s code are described inside that code; compile it again instead", p.Flavour)
	}
	return k, err
}

// AddArgument appends a 32-bit value or a global pointer to a kernel's arguments.
func (p *Program) AddArgument(kernel, name string, byValue bool) error {
	k, err := p.describedKernel(kernel)
	if err != nil {
		return err
	}
	if !isIdentifier(name) || slices.ContainsFunc(k.arguments, func(a argument) bool { return a.name == name }) {
		return diag.Errorf(diag.Usage, "%q cannot name a new argument of %q; choose a C identifier that no other has", name, kernel)
	}
	const slotSize = 16
	var offset uint64
	var id uint32 // pointers that may alias share a UAV
	for i, at := range k.constantBufferPlaces() {
		offset = max(offset, wire.Align(at.offset+at.size, slotSize))
		if a := &k.arguments[i]; a.kind == imageArgument {
			offset = max(offset, at.offset+2*slotSize)
		} else if a.named(memoryField) == "uav" {
			id = *a.slot(idField)
		}
	}
	r := ir.Resource{Kind: ir.GlobalBuffer, Name: name, Type: "uint*", Access: ir.ReadWrite}
	line := fmt.Sprintf(";pointer:%s:u32:1:1:%d:uav:%d:4:RW:0:0\n", name, offset, max(id, k.defaultIDs[0]))
	if byValue {
		r = ir.Resource{Kind: ir.ByValue, Name: name, Type: "uint", Size: 4}
		line = fmt.Sprintf(";value:%s:u32:1:1:%d\n", name, offset)
	}
	if p.isVersion2() {
		p.replace(k.described, appendLines(k.described.Data(), fmt.Sprintf("%s;reflection:%d:%s\n", line, len(k.arguments), r.Type)))
		return nil
	}
	a := argumentOf(&r, 0)
	*a.slot(offsetField) = clamp(offset)
	k.arguments = append(k.arguments, a)
	p.replace(k.described, k.bytes())
	return nil
}

// RemoveArgument removes a kernel's last argument, which must have the given name.
func (p *Program) RemoveArgument(kernel, name string) error {
	k, err := p.describedKernel(kernel)
	if err != nil {
		return err
	}
	last := len(k.arguments) - 1
	if last < int(k.hidden) || k.arguments[last].name != name {
		return diag.Errorf(diag.Unsupported, "%q is not the last argument of %q, and the code would read the later ones at their old places; remove arguments from the end", name, kernel)
	}
	if !p.isVersion2() {
		k.arguments = k.arguments[:last]
		p.replace(k.described, k.bytes())
		return nil
	}
	prefixes := []string{fmt.Sprintf(";reflection:%d:", last), fmt.Sprintf(";constarg:%d:", last), ";sampler:" + name + ":"}
	for key := range textArguments {
		prefixes = append(prefixes, ";"+key+":"+name+":")
	}
	p.replace(k.described, withoutLines(k.described.Data(), prefixes...))
	return nil
}
