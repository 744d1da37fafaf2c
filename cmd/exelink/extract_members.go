package main

import (
	"bytes"
	"os"

	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func (e *extraction) chooseFormat() error {
	converts := e.c.IsSet("to") || e.c.IsSet("runtime")
	if e.wantsContents() || e.parts() > 0 {
		if converts {
			return usagef(e.c, "--to and --runtime go with whole members, not with their parts")
		}
		return nil
	}
	if out, err := os.Stat(e.c.String("output")); e.c.IsSet("to") || err != nil || !out.IsDir() {
		e.emit.Format = wantedFormat(e.c)
	}
	if e.emit.Format == catalog.Bundle {
		return usagef(e.c, "a member is not a bundle: make one with `exelink merge --to bundle`")
	}
	return nil
}

func (e *extraction) takeMembers() error {
	if len(e.members) > 1 && !e.c.IsSet("to") {
		e.emit.Format = "" // an extension names one file, and place says so
	}
	for _, m := range e.members {
		if err := e.takeMember(m); err != nil {
			return err
		}
	}
	return nil
}

// takeMember adds a whole member, converted if another format is asked for.
func (e *extraction) takeMember(m link.Member) error {
	origin := displayName(e.path, m.Name)
	switch asItIs := e.emit.Runtime == "" && (e.emit.Format == "" || string(e.emit.Format) == m.Format.Name()); {
	case asItIs:
	case m.Foreign != "":
		e.notices = append(e.notices, diag.Warnf("not-converted", origin, "copied as it is: exelink only passes %s executables through", m.Foreign))
	default:
		var converted bytes.Buffer
		changed, notices, err := link.Rewrite(e.c.Context, &converted, m.Data, &link.RewriteOptions{Origin: origin, From: m.Format, Emit: e.emit})
		if err != nil {
			return err
		}
		if e.notices = append(e.notices, notices...); changed {
			m.Data, m.Format = converted.Bytes(), catalog.Identify(converted.Bytes())
		}
	}
	e.add(e.nameOf(m)+extensionOf(m.Format), m.Data)
	return nil
}

func extensionOf(format ir.Format) string {
	if row, err := catalog.Lookup(format); err == nil {
		return row.Extensions[0]
	}
	return ".bin"
}
