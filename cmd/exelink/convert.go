package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func (s *session) convertVerb() *cli.Command {
	return &cli.Command{
		Name:      "convert",
		Usage:     "change an executable's format or revision",
		UsageText: "exelink convert [flags] IN -o OUT",
		Description: `Losing a description, such as a source location, is a warning. Losing behaviour is
an error, unless --allow-loss is given. "exelink formats" shows what converts to what.

Examples:
  exelink convert a.rocm -o a.hip1
  exelink convert blur.spv --target gfx90a -o blur.hsaco
  exelink convert old.vmfb --runtime 3.9 -o new.vmfb`,
		Flags: convertFlags(),
		Action: func(c *cli.Context) error {
			path, err := oneOperand(c)
			if err != nil {
				return err
			}
			return s.combine(c, []string{path})
		},
	}
}

func convertFlags() []cli.Flag {
	return append([]cli.Flag{
		listFlag("keep", "keep only the entries whose mangled or demangled name matches `GLOB`"),
		listFlag("drop", "remove the entries whose mangled or demangled name matches `GLOB`"),
		listFlag("spec", "set a specialization constant (`[ENTRY:]ID=VALUE`)"),
		listFlag("workgroup", "give a block size to one entry, or to all that have none (`[ENTRY=]X,Y,Z`)"),
		listFlag("target", "the chip `T` to select or compile for; a bundle takes several"),
		&cli.GenericFlag{Name: "strip", Value: &stripKinds{}, Usage: "strip in the same pass: everything, or with --strip=`KINDS` a list of sources, locations and debug"},
		textFlag("map", "write where each entry went to `FILE`"),
		textFlag("compress", "compress a bundle with `METHOD`: zstd, zlib or none, with @1, @2 or @3 for the header's version"),
		textFlag("clang", "compile SPIR-V with the clang at `PATH`"),
		textFlag("device-libs", "find ROCm's device libraries, which OpenCL kernels need, in `DIR`"),
	}, emitFlags()...)
}

// keepsContainer reports whether the output is the one input's container, with its
// members edited, rather than an executable or a bundle made from those members.
func keepsContainer(c *cli.Context, data []byte) bool {
	container, wanted := link.Container(data), wantedFormat(c)
	switch {
	case container == "":
		return false
	case wantsModule(c):
		return true
	case c.Command.Name == "merge" || c.IsSet("target") || c.IsSet("map"):
		return false
	}
	return wanted == "" || wanted == container
}

// convertContainer converts the members of a container where they are.
func (s *session) convertContainer(c *cli.Context, path string, data []byte, edits *entryEdits) error {
	if c.IsSet("map") || c.IsSet("rename") {
		return usagef(c, "--map and --rename go with an executable as the output, not with a module")
	}
	anyLeft := edits.filter == nil
	edit := func(_ link.Member, x *ir.Executable) (*ir.Executable, []ir.Notice, error) {
		x, err := edits.setValues(x)
		if err != nil || edits.filter == nil {
			return x, nil, err
		}
		if len(x.Entries) > 0 && !slices.ContainsFunc(x.Entries, edits.filter.keeps) {
			return nil, nil, nil
		}
		anyLeft = anyLeft || len(x.Entries) > 0
		return link.Select(x, edits.filter.keeps)
	}
	o := &link.RewriteOptions{Emit: s.emitOptions(c), Edit: edit}
	o.Emit.Strip = c.Generic("strip").(*stripKinds).options
	var err error
	if o.Compression, o.BundleVersion, err = compression(c); err != nil {
		return err
	}
	return s.rewrite(c, path, data, o, func() error {
		if err := edits.checkAllUsed(); err != nil || anyLeft {
			return err
		}
		return diag.Errorf(diag.NotFound, "no entry is left; `exelink list` shows the names that --keep and --drop are matched against")
	})
}
