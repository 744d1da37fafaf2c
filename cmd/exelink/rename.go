package main

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/textfile"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func (s *session) renameVerb() *cli.Command {
	return &cli.Command{
		Name:      "rename",
		Usage:     "rename entry points, in the table and in the code",
		UsageText: "exelink rename [flags] FILE",
		Description: `All names change at once, so two entries can swap theirs. The file is edited in
place unless -o is given.

Examples:
  exelink rename a.rocm --entry main_dispatch_0=encoder_0
  exelink rename a.spve --prefix blur_ -o blur.spve`,
		Flags: append([]cli.Flag{
			listFlag("entry", "rename one entry (`OLD=NEW`)"),
			listFlag("entries", "read renames from `FILE`, one OLD=NEW to a line"),
			textFlag("prefix", "put `P` before the name of every entry that is not renamed otherwise"),
		}, emitFlags()...),
		Action: s.rename,
	}
}

func (s *session) rename(c *cli.Context) error {
	path, err := oneOperand(c)
	if err != nil {
		return err
	}
	if !c.IsSet("entry") && !c.IsSet("entries") && !c.IsSet("prefix") {
		return usagef(c, "say what to rename with --entry, --entries or --prefix")
	}
	r := newRenamer(c.String("prefix"))
	if err := s.readRenames(c, r); err != nil {
		return err
	}
	return s.eachInput([]string{path}, func(path string, data []byte) error {
		edit := func(_ link.Member, x *ir.Executable) (*ir.Executable, []ir.Notice, error) {
			x, notices, err := link.Rename(x, r.namesFor(x))
			return x, append(notices, r.notices...), err
		}
		return s.rewrite(c, path, data, &link.RewriteOptions{Emit: s.emitOptions(c), Edit: edit}, r.checkAllUsed)
	})
}

func (s *session) readRenames(c *cli.Context, r *renamer) error {
	for _, value := range c.StringSlice("entry") {
		old, name, err := cutPair(c, "entry", "OLD=NEW", value)
		if err == nil {
			err = r.add(old, name)
		}
		if err != nil {
			return err
		}
	}
	for _, path := range c.StringSlice("entries") {
		data, err := s.read(path)
		if err != nil {
			return err
		}
		renames, err := textfile.Renames(data)
		if err == nil && len(renames) == 0 {
			r.notices = append(r.notices, diag.Warnf("pattern-unused", path, "it lists no renames"))
		}
		for _, pair := range renames {
			err = errors.Join(err, r.add(pair[0], pair[1]))
		}
		if err != nil {
			return diag.In(path, err)
		}
	}
	return nil
}

// renamer applies one list of renames to several executables, each of which may
// have only some of the names.
type renamer struct {
	prefix string
	names  map[string]string
	// notices are about the lists themselves.
	notices []ir.Notice

	mutex sync.Mutex
	used  map[string]bool
}

func newRenamer(prefix string) *renamer {
	return &renamer{prefix: prefix, names: map[string]string{}, used: map[string]bool{}}
}

func (r *renamer) add(old, name string) error {
	if other, ok := r.names[old]; ok && other != name {
		return diag.Errorf(diag.Usage, "%q is renamed to both %q and %q; keep one", old, other, name)
	}
	r.names[old] = name
	return nil
}

func (r *renamer) namesFor(x *ir.Executable) map[string]string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	names := map[string]string{}
	for i := range x.Entries {
		old := x.Entries[i].Name
		if name, ok := r.names[old]; ok {
			names[old], r.used[old] = name, true
		} else if r.prefix != "" {
			names[old] = r.prefix + old
		}
	}
	return names
}

func (r *renamer) checkAllUsed() error {
	var errs []error
	for _, old := range slices.Sorted(maps.Keys(r.names)) {
		if !r.used[old] {
			errs = append(errs, diag.Errorf(diag.NotFound, "there is no entry %q to rename; `exelink list` shows the names", old))
		}
	}
	return errors.Join(errs...)
}
