package catalog

import (
	"slices"

	"github.com/exelink/exelink/ir"
)

// Cell says how files of one format, with one kind of code, reach another format.
type Cell struct {
	From string
	Kind ir.Kind
	To   string
	Route
}

// Matrix returns a cell for every source and every format, row by row.
func Matrix() []Cell {
	var cells []Cell
	var defaults []*Row
	for i := range Rows {
		if Rows[i].Default {
			defaults = append(defaults, &Rows[i])
		}
	}
	code, _ := Lookup("hsaco") // what a bundle's members are
	for _, from := range defaults {
		for _, kind := range kindsOfFormat(from.Format.Name()) {
			source := Cell{From: from.Format.Name(), Kind: kind}
			if len(kindsOfFormat(source.From)) > 1 {
				source.From += " (" + string(kind) + ")"
			}
			for _, to := range defaults {
				source.To, source.Route = to.Format.Name(), to.RouteFrom(kind)
				// A bare name means the input's own revision.
				if to == from {
					source.Route = Route{Method: Copied}
				}
				cells = append(cells, source)
			}
			source.To, source.Route = string(Bundle), code.RouteFrom(kind)
			cells = append(cells, source)
		}
	}
	return cells
}

// kindsOfFormat returns the kinds of image that any revision of a format holds.
func kindsOfFormat(name string) []ir.Kind {
	var kinds []ir.Kind
	for i := range Rows {
		for _, kind := range Rows[i].Kinds {
			if Rows[i].Format.Name() == name && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}
