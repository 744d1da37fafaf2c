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

// segments compares weights with weights, in the order in which the bytecode numbers
// them, and strings by their text. So one more string does not make all the rest differ.
func (d *hostDiffer) segments(a, b []*vmfb.Segment) {
	before := len(d.changes)
	stringsA, weightsA := splitSegments(a)
	stringsB, weightsB := splitSegments(b)
	d.lists("string", without(stringsA, stringsB), without(stringsB, stringsA))
	d.lists("weights", weightsA, weightsB)
	if len(d.changes) == before {
		d.compare(link.Change{Path: "order of segments", Class: ir.Behaviour}, orderOf(a), orderOf(b))
	}
}

func (d *hostDiffer) lists(kind string, a, b [][]byte) {
	n := max(len(a), len(b))
	a, b = append(a, make([][]byte, n-len(a))...), append(b, make([][]byte, n-len(b))...)
	for i := range n {
		path := kind
		if kind == "weights" {
			path += " " + strconv.Itoa(i)
		}
		d.compare(link.Change{Path: path, Class: ir.Behaviour}, a[i], b[i])
	}
}

func splitSegments(segments []*vmfb.Segment) (strings, weights [][]byte) {
	for _, s := range segments {
		if isShortText(s.Data) {
			strings = append(strings, append([]byte{}, s.Data...))
		} else {
			weights = append(weights, s.Data)
		}
	}
	return strings, weights
}

// without returns the texts that others lacks, or has fewer of.
func without(texts, others [][]byte) [][]byte {
	counts := map[string]int{}
	for _, text := range others {
		counts[string(text)]++
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text []byte) bool {
		counts[string(text)]--
		return counts[string(text)] >= 0
	})
}

func orderOf(segments []*vmfb.Segment) (order []byte) {
	for _, s := range segments {
		if order = fmt.Appendln(order, s.Index); isShortText(s.Data) {
			order = fmt.Appendln(order, s.Data)
		}
	}
	return order
}
