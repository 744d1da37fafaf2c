package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"github.com/exelink/exelink/link"
)

type placementJSON struct {
	File       string `json:"file"`
	OldOrdinal int    `json:"old_ordinal"`
	OldName    string `json:"old_name"`
	Ordinal    *int   `json:"ordinal,omitempty"`
	Name       string `json:"name,omitempty"`
	Member     string `json:"member,omitempty"`
	Result     string `json:"result"`
}

func placement(in input, member string, p link.Placement) placementJSON {
	row := placementJSON{File: in.name, OldOrdinal: p.OldOrdinal, OldName: in.decoded.Entries[p.OldOrdinal].Name, Member: member}
	switch {
	case p.Ordinal < 0:
		row.Result = "dropped"
		return row
	case p.Folded:
		row.Result = "folded"
	case p.Name != row.OldName:
		row.Result = "renamed"
	default:
		row.Result = "kept"
	}
	row.Ordinal, row.Name = &p.Ordinal, p.Name
	return row
}

// linkMap returns the text of --map: a line of tab-separated fields for each entry
// of the inputs, and then a comment for everything else that the link did.
func (m *combination) linkMap() []byte {
	var text bytes.Buffer
	text.WriteString("# input\told ordinal\told name\tnew ordinal\tnew name\tresult\tmember\n")
	for _, row := range m.result.Map {
		ordinal := "-"
		if row.Ordinal != nil {
			ordinal = strconv.Itoa(*row.Ordinal)
		}
		fmt.Fprintf(&text, "%s\t%d\t%s\t%s\t%s\t%s\t%s\n", printable(row.File), row.OldOrdinal, printable(row.OldName),
			ordinal, printable(cmp.Or(row.Name, "-")), row.Result, cmp.Or(row.Member, "-"))
	}
	for _, n := range m.notices {
		fmt.Fprintf(&text, "# %s\t%s\t%s\n", n.Code, printable(cmp.Or(n.File, "-")), printable(n.Message))
	}
	return text.Bytes()
}
