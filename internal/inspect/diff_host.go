package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/container/vmfb"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// diffHosts compares what two containers of one kind hold besides their members.
func diffHosts(a, b Side) ([]Change, error) {
	switch link.Container(a.Data) {
	case link.VMFB:
		moduleA, errA := vmfb.Parse(a.Data)
		moduleB, errB := vmfb.Parse(b.Data)
		if err := errors.Join(diag.In(a.Name, errA), diag.In(b.Name, errB)); err != nil {
			return nil, err
		}
		var d hostDiffer
		d.modules(moduleA, moduleB)
		d.segments(otherSegments(moduleA, a.Members), otherSegments(moduleB, b.Members))
		return d.changes, nil
	case link.HostELF:
		codeA, errA := aroundBundles(a.Data)
		codeB, errB := aroundBundles(b.Data)
		if err := errors.Join(diag.In(a.Name, errA), diag.In(b.Name, errB)); err != nil || slices.EqualFunc(codeA, codeB, bytes.Equal) {
			return nil, err
		}
		return []Change{{Change: link.Change{Path: "host code and data", Old: showContents(codeA...), New: showContents(codeB...), Class: ir.Behaviour}}}, nil
	}
	return nil, nil
}

// aroundBundles returns the parts of a host file that belong to no bundle.
func aroundBundles(data []byte) (pieces [][]byte, err error) {
	bundles, err := bundlesOf(data, bundle.NewBudget(len(data)))
	var at uint64
	for _, b := range bundles {
		pieces, at = append(pieces, data[at:b.Offset]), b.Offset+b.Room
	}
	return append(pieces, data[at:]), err
}

type hostDiffer struct{ changes []Change }

// compare records a change like c if the bytes differ. Nil stands for a missing part.
func (d *hostDiffer) compare(c link.Change, a, b []byte) {
	if !bytes.Equal(a, b) || (a == nil) != (b == nil) {
		c.Old, c.New = showPart(a), showPart(b)
		d.changes = append(d.changes, Change{Change: c})
	}
}

func showPart(data []byte) string {
	switch {
	case data == nil:
		return ""
	case isShortText(data):
		return strconv.Quote(string(data))
	}
	return showContents(data)
}

func isShortText(data []byte) bool {
	const short = 256
	return len(data) <= short && utf8.Valid(data) && !bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' })
}

func (d *hostDiffer) modules(a, b *vmfb.Module) {
	behaviour := func(path string) link.Change { return link.Change{Path: path, Class: ir.Behaviour} }
	d.compare(behaviour("bytecode version"), fmt.Append(nil, a.Host.Bytecode), fmt.Append(nil, b.Host.Bytecode))
	d.compare(behaviour("host bytecode"), a.Bytecode(), b.Bytecode())
	d.compare(behaviour("host imports, exports and types"), a.Declarations(), b.Declarations())
	d.compare(link.Change{Path: "debug database", Class: ir.Descriptive, Debug: true}, a.DebugDatabase(), b.DebugDatabase())
}

// segments compares weights with weights and strings with strings, in the order in which
// the bytecode numbers them. So one more string does not make all the weights differ.
func (d *hostDiffer) segments(a, b []*vmfb.Segment) {
	before := len(d.changes)
	for _, kind := range []string{"string", "weights"} {
		other := func(s *vmfb.Segment) bool { return isShortText(s.Data) != (kind == "string") }
		inA, inB := slices.DeleteFunc(slices.Clone(a), other), slices.DeleteFunc(slices.Clone(b), other)
		for i := range max(len(inA), len(inB)) {
			d.compare(link.Change{Path: kind + " " + strconv.Itoa(i), Class: ir.Behaviour}, dataAt(inA, i), dataAt(inB, i))
		}
	}
	if len(d.changes) == before {
		d.compare(link.Change{Path: "order of segments", Class: ir.Behaviour}, orderOf(a), orderOf(b))
	}
}

func dataAt(segments []*vmfb.Segment, i int) []byte {
	if i >= len(segments) {
		return nil
	}
	if segments[i].Data == nil {
		return []byte{}
	}
	return segments[i].Data
}

func orderOf(segments []*vmfb.Segment) (order []byte) {
	for _, s := range segments {
		order = fmt.Appendf(order, "%d bytes at %d, ", len(s.Data), s.Index)
	}
	return bytes.TrimSuffix(order, []byte(", "))
}
