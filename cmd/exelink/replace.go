package main

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/files"
	"github.com/exelink/exelink/link"
)

func (s *session) replaceVerb() *cli.Command {
	return &cli.Command{
		Name:      "replace",
		Usage:     "put a member, a section or a symbol back",
		UsageText: "exelink replace [flags] FILE",
		Description: `A new member is converted to the old one's format, and must have the kernels that the
host code reaches. Sections and symbols are those of a BIF; removals come first. The file
is edited in place unless -o is given.

Examples:
  exelink replace model.vmfb --member 0=tuned.hip1
  exelink replace a.bif --section .source=a.cl -o b.bif`,
		Flags: append([]cli.Flag{
			listFlag("member", "put an executable or a bare image in the place of a member (`M=FILE`)"),
			listFlag("section", "give a section new contents, or add it (`S=FILE`)"),
			listFlag("symbol", "give a symbol new contents, or add it (`[SECTION:]S=FILE`)"),
			listFlag("remove-section", "remove the section `S` with its symbols"),
			listFlag("remove-symbol", "remove the symbol `S` with its bytes"),
		}, emitFlags()...),
		Action: s.replace,
	}
}

// substitute is one value of --member, --section or --symbol.
type substitute struct {
	flag, name, path string
	data             []byte
}

func (s *session) replace(c *cli.Context) error {
	path, err := oneOperand(c)
	if err != nil {
		return err
	}
	if c.IsSet("member") == slices.ContainsFunc([]string{"section", "symbol", "remove-section", "remove-symbol"}, c.IsSet) {
		return usagef(c, "say what to replace, either with --member or with --section and --symbol")
	}
	substitutes, err := s.readSubstitutes(c)
	if err != nil {
		return err
	}
	return s.eachInput([]string{path}, func(path string, data []byte) error {
		if c.IsSet("member") {
			return s.replaceMembers(c, path, data, substitutes)
		}
		return s.replaceParts(c, path, data, substitutes)
	})
}

func (s *session) readSubstitutes(c *cli.Context) ([]substitute, error) {
	var all []substitute
	for _, flag := range []string{"member", "section", "symbol"} {
		seen := map[string]bool{}
		for _, value := range c.StringSlice(flag) {
			name, path, err := cutPair(c, flag, "NAME=FILE", value)
			if err != nil {
				return nil, err
			}
			if flag == "member" {
				name = memberName(name)
			}
			if seen[name] {
				return nil, usagef(c, "--%s names %s twice", flag, name)
			}
			data, err := s.read(path)
			if err != nil {
				return nil, diag.In(path, err)
			}
			seen[name], all = true, append(all, substitute{flag, name, path, data})
		}
	}
	return all, nil
}

func (s *session) replaceMembers(c *cli.Context, path string, data []byte, substitutes []substitute) error {
	o := &link.RewriteOptions{Emit: s.emitOptions(c), Replace: map[string][]byte{}}
	for _, sub := range substitutes {
		o.Replace[sub.name] = sub.data
	}
	err := s.rewrite(c, path, data, o, nil)
	if err == nil || link.Container(data) == "" {
		return err
	}
	// The library knows only the member, so name the file that is at fault.
	var unreadable []error
	for _, sub := range substitutes {
		_, err := link.Decode(sub.data, &link.DecodeOptions{Origin: sub.path, NamesOnly: true})
		unreadable = append(unreadable, err)
	}
	return cmp.Or(errors.Join(unreadable...), err)
}

func (s *session) replaceParts(c *cli.Context, path string, data []byte, substitutes []substitute) (err error) {
	if container := link.Container(data); container != "" {
		return diag.Errorf(diag.Usage, "this is a container (%s), and only its members have sections and symbols; extract one, replace the part in it, and put it back with --member", container)
	}
	if c.IsSet("to") || c.IsSet("runtime") {
		return usagef(c, "--section and --symbol keep the format: use `exelink convert` afterwards")
	}
	edited := data
	for _, kind := range []string{"symbol", "section"} {
		for _, name := range c.StringSlice("remove-" + kind) {
			if edited, err = removePart(edited, partKind(kind), name); err != nil {
				return err
			}
		}
	}
	for _, sub := range substitutes {
		if edited, err = replacePart(edited, partKind(sub.flag), sub.name, sub.data); err != nil {
			return err
		}
	}
	out := files.NewOutput(cmp.Or(c.String("output"), path), edited)
	out.Like = path
	s.finishEdit(c, path, out, !bytes.Equal(edited, data), nil)
	return nil
}
