package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/files"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// emitFlags are those of every verb that writes an executable.
func emitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`"},
		textFlag("to", "write `FORMAT`, such as rocm or spve@2024-03 (default: by the extension of -o, else as the first input)"),
		fromFlag(),
		textFlag("runtime", "write the revision that IREE release `V` loads"),
		switchFlag("allow-loss", "write even if the output would run differently"),
		switchFlag("fatal-warnings", "fail, and write nothing, if there is a warning"),
		textFlag("dependency-file", "write a Make rule that lists the files read to `FILE`"),
	}
}

// operands returns the verb's files. With none, it filters standard input.
func operands(c *cli.Context) []string {
	if c.NArg() == 0 {
		return []string{files.Standard}
	}
	return c.Args().Slice()
}

func oneOperand(c *cli.Context) (string, error) {
	if c.NArg() > 1 {
		return "", usagef(c, "%s takes one file, not %d", c.Command.Name, c.NArg())
	}
	return operands(c)[0], nil
}

// wantedFormat returns what --to or the extension of -o asks for, or "".
func wantedFormat(c *cli.Context) ir.Format {
	if to := c.String("to"); to != "" {
		return ir.Format(strings.ToLower(to))
	}
	return catalog.ByExtension(c.String("output"))
}

// wantsModule reports whether the output is named like an IREE module.
func wantsModule(c *cli.Context) bool {
	return strings.EqualFold(filepath.Ext(c.String("output")), ".vmfb") || strings.EqualFold(c.String("to"), "vmfb")
}

func (s *session) emitOptions(c *cli.Context) *link.EmitOptions {
	return &link.EmitOptions{
		Runtime: c.String("runtime"), AllowLoss: c.Bool("allow-loss"),
		Clang: c.String("clang"), DeviceLibs: c.String("device-libs"),
		Progress: func(done, total int) { s.working("compiled %d of %d kernels", done, total) },
	}
}

// finish prints the warnings and writes the outputs, the main one first, with the
// dependency file. Either all are written or none. The caller reports the outcome.
func (s *session) finish(c *cli.Context, o *outcome, notices []ir.Notice, outputs ...*files.Output) error {
	s.warn(o, notices)
	if c.Bool("fatal-warnings") && len(o.Warnings) > 0 {
		return diag.Errorf(diag.Usage, "nothing was written, because of --fatal-warnings; mend what the warnings say, or leave the flag out")
	}
	if path := c.String("dependency-file"); path != "" {
		outputs = append(outputs, files.NewReport(path, depfile(o.Output, s.files.Paths())))
	}
	if s.json && slices.ContainsFunc(outputs, func(out *files.Output) bool { return files.IsStandardOutput(out.Path) }) {
		return usagef(c, "--json needs standard output for itself")
	}
	if files.IsStandardOutput(o.Output) && isTerminal(s.stdout) {
		return usagef(c, "binary output does not go to a terminal: pass -o FILE")
	}
	s.working("writing %s", o.Output)
	defer s.progress.stop()
	return s.files.Commit(outputs...)
}

// depfile returns a rule in Make's syntax, which Ninja reads too.
func depfile(target string, inputs []string) []byte {
	escape := func(path string) string {
		// Backslashes escape each other only before a space, which spares those of Windows.
		for at := len(path) - 1; at > 0; at-- {
			if path[at] == ' ' {
				backslashes := path[len(strings.TrimRight(path[:at], `\`)):at]
				path = path[:at] + backslashes + path[at:]
			}
		}
		return strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace(path)
	}
	var rule strings.Builder
	rule.WriteString(escape(target) + ":")
	for _, input := range inputs {
		if input != target {
			rule.WriteString(" \\\n  " + escape(input))
		}
	}
	return []byte(rule.String() + "\n")
}

// rewrite edits one file, in place unless -o is given, and reports the outcome.
func (s *session) rewrite(c *cli.Context, path string, data []byte, o *link.RewriteOptions, check func() error) error {
	out := &files.Output{Path: cmp.Or(c.String("output"), path), Like: path}
	o.Origin, o.From = path, ir.Format(c.String("from"))
	if err := s.chooseRewriteFormat(c, data, o.Emit); err != nil {
		return err
	}
	s.working("editing %s", path)
	changed, notices, err := link.Rewrite(s.ctx, out, data, o)
	if err == nil && check != nil {
		err = check()
	}
	if err != nil {
		return err
	}
	if !changed {
		_ = out.WritePieces([][]byte{data}) // cannot fail
	}
	s.finishEdit(c, path, out, changed, notices)
	return nil
}

// finishEdit writes an edit of path and reports it. In place, no change is no write.
func (s *session) finishEdit(c *cli.Context, path string, out *files.Output, changed bool, notices []ir.Notice) {
	outputs := []*files.Output{out}
	if !changed && out.Path == path && path != files.Standard {
		outputs = nil
	}
	result := &outcome{File: path, Output: out.Path, Changed: &changed}
	s.report(result, s.finish(c, result, notices, outputs...))
}

// chooseRewriteFormat sets the format of a rewrite, which keeps a container what it is.
func (s *session) chooseRewriteFormat(c *cli.Context, data []byte, o *link.EmitOptions) error {
	container, wanted := link.Container(data), wantedFormat(c)
	switch {
	case wantsModule(c) && container != link.VMFB:
		return errNoHostCode()
	case container == "" && wanted == catalog.Bundle:
		return usagef(c, "%s keeps an executable an executable: make the bundle with `exelink convert --to bundle`", c.Command.Name)
	case container != "" && container != link.Bundle && wanted != "" && !c.IsSet("to") && wanted != catalog.ByExtension(c.Args().First()):
		return diag.Errorf(diag.Usage, "this is a container (%s) and stays one, but the name %s says %s; choose another name, or write its executables to that file with `exelink merge`", container, c.String("output"), wanted)
	case container == "":
		o.Format = wanted
	case c.String("to") != "" && wanted != container:
		o.Format = wanted // of the members
	}
	return nil
}

func errNoHostCode() error {
	return diag.Errorf(diag.Unsupported, "a .vmfb module holds host code too, and merging executables does not merge or make host code; write a stand-alone executable such as .hip1 or .vk1, or put one into a module with `exelink replace`")
}
