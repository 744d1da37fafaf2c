package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/inspect"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func (s *session) diffVerb() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare two files by meaning, not by layout",
		UsageText: "exelink diff [flags] A B",
		Description: `Compares entries, resources, code and debug data, across formats and revisions.
Exits 0 if they are the same and 1 if they differ.

Example:
  exelink diff --ignore-debug a.rocm stripped.hip1`,
		Flags: []cli.Flag{
			switchFlag("ignore-debug", "leave out sources, locations and other debug data"),
			switchFlag("quiet", "print nothing; only set the exit status", "q"),
			fromFlag(),
		},
		Action: s.diff,
	}
}

type diffJSON struct {
	outcome
	Other   string       `json:"other"`
	Same    bool         `json:"same"`
	Changes []changeJSON `json:"changes"`
}

type changeJSON struct {
	Member string   `json:"member,omitempty"`
	Entry  string   `json:"entry,omitempty"`
	Path   string   `json:"path"`
	Old    string   `json:"old,omitempty"`
	New    string   `json:"new,omitempty"`
	Class  ir.Class `json:"class"`
	Debug  bool     `json:"debug,omitempty"`
}

func (s *session) diff(c *cli.Context) error {
	if c.NArg() != 2 {
		return usagef(c, "diff takes two files, not %d", c.NArg())
	}
	var sides []inspect.Side
	err := s.eachInput(c.Args().Slice(), func(path string, data []byte) error {
		side := inspect.Side{Data: data}
		err := eachMember(c, path, data, func(m decodedMember) error {
			side.Members, side.Executables = append(side.Members, m.Member), append(side.Executables, m.x)
			return nil
		})
		sides = append(sides, side)
		return err
	})
	if err != nil || s.failures > 0 {
		return err
	}
	result := &diffJSON{outcome: outcome{File: c.Args().Get(0)}, Other: c.Args().Get(1), Changes: []changeJSON{}}
	err = inspect.Diff(sides[0], sides[1], func(member string, change link.Change) {
		result.Changes = append(result.Changes, changeJSON{member, change.Entry, change.Path, change.Old, change.New, change.Class, change.Debug})
	})
	if err != nil {
		return err
	}
	result.Changes = slices.DeleteFunc(result.Changes, func(change changeJSON) bool { return change.Debug && c.Bool("ignore-debug") })
	result.Same = len(result.Changes) == 0
	s.answeredNo = !result.Same
	switch {
	case c.Bool("quiet"):
		return nil
	case s.json:
		return s.printJSON(result)
	}
	var text bytes.Buffer
	for _, change := range result.Changes {
		place := wordIf(change.Member != "", "member "+change.Member+": ") + wordIf(change.Entry != "", change.Entry+": ") + change.Path
		fmt.Fprintln(&text, printable(fmt.Sprintf("%s: %s -> %s", place, cmp.Or(change.Old, "none"), cmp.Or(change.New, "none"))))
	}
	return s.print(text.Bytes())
}
