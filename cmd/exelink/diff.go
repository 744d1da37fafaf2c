package main

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/inspect"
	"github.com/exelink/exelink/ir"
)

func (s *session) diffVerb() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare two files by meaning, not by layout",
		UsageText: "exelink diff [flags] A B",
		Description: `Compares entries, resources, code and debug data, across formats and revisions. Of two
modules or two libraries, it also compares the host code and the weights.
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
		side := inspect.Side{Name: path, Data: data}
		for m, err := range walk(data, ir.Format(c.String("from")), nil) {
			if err != nil {
				return err
			}
			side.Members = append(side.Members, m)
		}
		sides = append(sides, side)
		return nil
	})
	if err != nil || s.failures > 0 {
		return err
	}
	s.working("comparing %s and %s", sides[0].Name, sides[1].Name)
	changes, err := inspect.Diff(sides[0], sides[1])
	if err != nil {
		return err
	}
	result := &diffJSON{outcome: outcome{File: sides[0].Name}, Other: sides[1].Name, Changes: []changeJSON{}}
	for _, change := range changes {
		if !change.Debug || !c.Bool("ignore-debug") {
			result.Changes = append(result.Changes, changeJSON{change.Member, change.Entry, change.Path, change.Old, change.New, change.Class, change.Debug})
		}
	}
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
