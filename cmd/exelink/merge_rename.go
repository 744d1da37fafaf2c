package main

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// renameInputs applies --rename.
func (m *combination) renameInputs() error {
	const everywhere = -1
	renamers := map[int]*renamer{everywhere: newRenamer("")}
	for _, value := range m.c.StringSlice("rename") {
		operands, rename := m.cutOperand(value)
		old, name, err := cutPair(m.c, "rename", "[INPUT:]OLD=NEW", rename)
		if operands == nil {
			operands = []int{everywhere}
		}
		for _, operand := range operands {
			if renamers[operand] == nil {
				renamers[operand] = newRenamer("")
			}
			err = cmp.Or(err, renamers[operand].add(old, name))
		}
		if err != nil {
			return err
		}
	}
	if !m.c.IsSet("rename") {
		return nil
	}
	notices := make([][]ir.Notice, len(m.inputs))
	err := parallel.Each(len(m.inputs), func(i int) (err error) {
		in := &m.inputs[i]
		names := renamers[everywhere].namesFor(in.x)
		if own := renamers[in.operand]; own != nil {
			maps.Copy(names, own.namesFor(in.x))
		}
		in.x, notices[i], err = link.Rename(in.x, names)
		return err
	})
	m.notices = append(m.notices, slices.Concat(notices...)...)
	errs := []error{err, renamers[everywhere].checkAllUsed()}
	for operand, path := range m.paths {
		if own := renamers[operand]; own != nil {
			errs = append(errs, diag.In(path, own.checkAllUsed()))
		}
	}
	return errors.Join(errs...)
}

// cutOperand takes "INPUT:" off a value. INPUT is a path, the end of one, or a position
// counted from 1. Build systems lengthen the paths that their users write.
func (m *combination) cutOperand(value string) (operands []int, rest string) {
	spellings := []func(input string, i int) bool{
		func(input string, i int) bool { return filepath.Clean(input) == filepath.Clean(m.paths[i]) },
		func(input string, i int) bool {
			return strings.HasSuffix(filepath.ToSlash(m.paths[i]), "/"+filepath.ToSlash(filepath.Clean(input)))
		},
		func(input string, i int) bool { return input == strconv.Itoa(i+1) },
	}
	for _, names := range spellings {
		for colon := range value {
			for i := 0; value[colon] == ':' && i < len(m.paths); i++ {
				if names(value[:colon], i) {
					operands, rest = append(operands, i), value[colon+1:]
				}
			}
		}
		if operands != nil {
			return operands, rest
		}
	}
	return nil, value
}
