package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/files"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func (s *session) extractVerb() *cli.Command {
	return &cli.Command{
		Name:      "extract",
		Usage:     "copy out members, images, sources, sections or symbols",
		UsageText: "exelink extract [flags] IN -o OUT",
		Description: `Copies out every member unless a flag asks for something else. OUT is a folder, which
is made if need be. It is a file if one --member, --section or --symbol is asked for,
or if it has an executable's extension. A member keeps its exact bytes, unless --to or
that extension names another format.

Examples:
  exelink extract model.vmfb -o kernels
  exelink extract librocrand.so --member gfx90a:xnack- -o rand.hsaco
  exelink extract a.rocm --sources -o src`,
		Flags: append([]cli.Flag{
			listFlag("member", "take only the member `M`, as list and info name it"),
			textFlag("target", "take only the members for the chip `T`"),
			switchFlag("images", "copy out the native code without its wrapper"),
			switchFlag("sources", "copy out embedded sources and intermediate code"),
			listFlag("section", "copy out the section `S`"),
			listFlag("symbol", "copy out the symbol `S`"),
		}, emitFlags()...),
		Action: s.extract,
	}
}

type extractJSON struct {
	outcome
	Files []string `json:"files"`
}

// extraction collects what is to be copied out of one file.
type extraction struct {
	c          *cli.Context
	path, stem string
	emit       *link.EmitOptions // how members are written
	members    []link.Member     // to be copied out whole
	items      []files.Item
	notices    []ir.Notice
}

func (s *session) extract(c *cli.Context) error {
	path, err := oneOperand(c)
	if err != nil {
		return err
	}
	return s.eachInput([]string{path}, func(path string, data []byte) error {
		stem, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "-."), ".")
		e := &extraction{c: c, path: path, stem: cmp.Or(stem, "member"), emit: s.emitOptions(c)}
		if err := e.chooseFormat(); err != nil {
			return err
		}
		s.working("reading %s", path)
		if err := e.collect(data); err != nil {
			return err
		}
		result := &extractJSON{outcome: outcome{File: path, Output: cmp.Or(c.String("output"), files.Standard)}}
		outputs, undo, err := e.place(result.Output)
		if err != nil {
			return err
		}
		if err = s.finish(c, &result.outcome, e.notices, outputs...); err != nil {
			undo()
			outputs = nil
		}
		result.Files = []string{}
		for _, out := range outputs {
			result.Files = append(result.Files, out.Path)
		}
		s.report(result, err)
		return nil
	})
}

func (e *extraction) parts() int {
	return len(e.c.StringSlice("section")) + len(e.c.StringSlice("symbol"))
}

func (e *extraction) wantsContents() bool { return e.c.Bool("images") || e.c.Bool("sources") }

func (e *extraction) collect(data []byte) error {
	var wanted []string
	for _, value := range e.c.StringSlice("member") {
		wanted = append(wanted, memberName(value))
	}
	target := e.c.String("target")
	if link.Container(data) == link.HostELF && len(wanted) == 0 && target == "" && e.parts() > 0 && !e.wantsContents() {
		_, err := e.take(link.Member{Data: data}) // the parts of the host file itself
		return err
	}
	missing := slices.Clone(wanted)
	var others []string
	found := false
	for m, err := range walk(data, ir.Format(e.c.String("from")), &link.WalkOptions{Target: target}) {
		switch {
		case err != nil:
			return err
		case m.Name == "" && (len(wanted) > 0 || !e.wantsContents() && e.parts() == 0):
			return diag.Errorf(diag.Usage, "this is a stand-alone %s executable, not a module, bundle or library with members; pass --images or --sources to copy out what it holds", m.Format.Name())
		case len(wanted) > 0 && !slices.Contains(wanted, m.Name):
			others = append(others, m.Name)
			continue
		}
		taken, err := e.take(m)
		if err != nil {
			return diag.In(displayName(e.path, m.Name), err)
		}
		found = found || taken
		// The bundles that follow need not be inflated.
		if missing = slices.DeleteFunc(missing, func(name string) bool { return name == m.Name }); len(wanted) > 0 && len(missing) == 0 {
			break
		}
	}
	switch {
	case len(missing) > 0:
		return errNoMembers(missing, others)
	case len(e.members) > 0:
		return e.takeMembers()
	case !found && target != "":
		return diag.Errorf(diag.NotFound, "there is no code for %s; `exelink info` shows the targets", target)
	case len(e.items) == 0 && e.c.Bool("sources"):
		return diag.Errorf(diag.NotFound, "it embeds no sources that exelink can read; `exelink info` shows what debug data there is")
	case len(e.items) == 0:
		return diag.Errorf(diag.NotFound, "it holds no such GPU code; `exelink info` shows what it holds")
	}
	return nil
}

func errNoMembers(missing, others []string) error {
	const few = 8
	remedy := "`exelink list` shows their names"
	if len(others) > 0 && len(others) <= few {
		remedy = "name one of " + strings.Join(others, ", ")
	}
	var errs []error
	for _, name := range missing {
		errs = append(errs, diag.Errorf(diag.NotFound, "there is no member %q; %s", name, remedy))
	}
	return errors.Join(errs...)
}

// take adds what is wanted of a member, unless that is for another target.
func (e *extraction) take(m link.Member) (taken bool, err error) {
	// A module does not file its members by target, so only their code can tell.
	target := e.c.String("target")
	byCode := target != "" && m.Target == ""
	x := new(ir.Executable)
	if m.Foreign == "" && (byCode || e.wantsContents()) {
		if x, err = link.Decode(m.Data, &link.DecodeOptions{Format: m.Format, NamesOnly: true}); err != nil {
			return false, err
		}
	}
	if byCode && !slices.ContainsFunc(x.Images, func(image *ir.Image) bool { return amdgpu.RunsOn(image.Target, target) }) {
		return false, nil
	}
	name := e.nameOf(m)
	if !e.wantsContents() && e.parts() == 0 {
		e.members = append(e.members, m)
	}
	if e.c.Bool("images") {
		if err := e.takeImages(name, x); err != nil {
			return false, err
		}
	}
	if e.c.Bool("sources") {
		if err := e.takeSources(strings.ReplaceAll(m.Name, "/", "."), x); err != nil {
			return false, err
		}
	}
	for _, flag := range []string{"section", "symbol"} {
		for _, part := range e.c.StringSlice(flag) {
			data, err := extractPart(m.Data, partKind(flag), part)
			if err != nil {
				return false, err
			}
			e.add(name+"."+strings.TrimPrefix(part, "."), data)
		}
	}
	return true, nil
}

func (e *extraction) nameOf(m link.Member) string {
	return strings.TrimSuffix(e.stem+"."+strings.ReplaceAll(m.Name, "/", "."), ".")
}

func (e *extraction) add(name string, data []byte) {
	e.items = append(e.items, files.Item{Name: name, Data: data})
}

// place decides where the items go. undo removes the folders that it made.
func (e *extraction) place(out string) (outputs []*files.Output, undo func(), err error) {
	info, err := os.Stat(out)
	exists := err == nil
	one := !e.wantsContents() && (e.parts() == 1 || e.parts() == 0 && len(e.c.StringSlice("member")) == 1)
	switch {
	case out != files.Standard && (exists && info.IsDir() || os.IsPathSeparator(out[len(out)-1])):
	case out != files.Standard && !exists && !one && catalog.ByExtension(out) == "":
	case len(e.items) > 1:
		return nil, nil, diag.Errorf(diag.Usage, "there are %d files to write, and %s can take only one; name a folder with -o, or pick one with --member or --target", len(e.items), out)
	default:
		return []*files.Output{files.NewOutput(out, e.items[0].Data)}, func() {}, nil
	}
	return files.InFolder(out, e.items)
}
