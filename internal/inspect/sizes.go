package inspect

import (
	"cmp"
	"slices"

	"github.com/exelink/exelink/internal/native"
	"github.com/exelink/exelink/ir"
)

func tableParts(x *ir.Executable) []native.Part {
	var parts []native.Part
	for _, s := range x.Sources {
		parts = append(parts, native.Part{Name: s.Path, Kind: native.SourcePart, Size: uint64(len(s.Content))})
	}
	kinds := map[ir.DebugKind]native.PartKind{ir.DebugSource: native.SourcePart, ir.DebugInfo: native.DebugPart}
	for _, extra := range x.Extras {
		if kind := kinds[extra.Debug]; kind != "" {
			parts = append(parts, native.Part{Name: extra.Name, Kind: kind, Size: uint64(len(extra.Data))})
		}
	}
	return parts
}

// complete labels the bytes that a node's parts leave, and sorts the parts by size.
// Where a file shares bytes between parts, the first one gets them.
func complete(node native.Part) native.Part {
	if len(node.Parts) == 0 {
		return node
	}
	parts, left := make([]native.Part, 0, len(node.Parts)+1), node.Size
	for _, part := range node.Parts {
		if part.Size = min(part.Size, left); part.Size > 0 {
			parts, left = append(parts, complete(part)), left-part.Size
		}
	}
	if left > 0 {
		parts = append(parts, native.Part{Name: "headers, tables and padding", Kind: native.TablePart, Size: left})
	}
	slices.SortStableFunc(parts, func(a, b native.Part) int { return cmp.Compare(b.Size, a.Size) })
	node.Parts = parts
	return node
}

// Totals returns the sizes of a tree's leaves by kind, largest first.
func Totals(root native.Part) []native.Part {
	var totals []native.Part
	var add func(node *native.Part)
	add = func(node *native.Part) {
		for i := range node.Parts {
			add(&node.Parts[i])
		}
		if len(node.Parts) > 0 {
			return
		}
		at := slices.IndexFunc(totals, func(total native.Part) bool { return total.Kind == node.Kind })
		if at < 0 {
			at, totals = len(totals), append(totals, native.Part{Name: string(node.Kind), Kind: node.Kind})
		}
		totals[at].Size += node.Size
	}
	add(&root)
	slices.SortStableFunc(totals, func(a, b native.Part) int { return cmp.Compare(b.Size, a.Size) })
	return totals
}
