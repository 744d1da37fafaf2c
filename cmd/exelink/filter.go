package main

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ianlancetaylor/demangle"
	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// filter is --keep and --drop. An entry stays if it matches some --keep, or there is
// none, and matches no --drop.
type filter struct{ keep, drop []*pattern }

type pattern struct {
	text string
	glob string // empty unless text has wildcards
	used atomic.Bool
}

// slashless keeps path.Match from treating the slash of operator/ as a separator.
func slashless(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

// parseFilter returns nil if every entry stays.
func parseFilter(c *cli.Context) *filter {
	parse := func(flag string) (patterns []*pattern) {
		for _, text := range c.StringSlice(flag) {
			p := &pattern{text: text}
			if strings.ContainsAny(text, `*?[\`) {
				p.glob = slashless(text)
			}
			patterns = append(patterns, p)
		}
		return patterns
	}
	if !c.IsSet("keep") && !c.IsSet("drop") {
		return nil
	}
	return &filter{parse("keep"), parse("drop")}
}

func (p *pattern) matches(name string) bool {
	if name == p.text || p.glob == "" {
		return name == p.text
	}
	matched, _ := path.Match(p.glob, slashless(name)) // a bad pattern is a plain name
	return matched
}

func (f *filter) keeps(e ir.Entry) bool {
	spellings := sync.OnceValue(func() []string { return cppSpellings(e.Name) })
	matchesAny := func(patterns []*pattern) (found bool) {
		for _, p := range patterns {
			if p.matches(e.Name) || !strings.HasPrefix(p.text, "_Z") && slices.ContainsFunc(spellings(), p.matches) {
				p.used.Store(true)
				found = true
			}
		}
		return found
	}
	kept, dropped := len(f.keep) == 0 || matchesAny(f.keep), matchesAny(f.drop)
	return kept && !dropped
}

// maxDemangled is 2^14 bytes: substitutions can make a short name expand without end.
var maxDemangled = demangle.MaxLength(14)

func demangled(name string) string { return demangle.Filter(name, maxDemangled) }

// cppSpellings returns the ways a C++ programmer would write a mangled name: in full,
// without the return type that a template has, and without parameters either.
func cppSpellings(name string) []string {
	full := demangled(name)
	if full == name {
		return nil
	}
	return []string{full, strings.TrimPrefix(full, "void "), demangle.Filter(name, maxDemangled, demangle.NoParams)}
}

// checkKeepsUsed refuses a --keep that matched nothing: a kernel would be missing at run time.
func (f *filter) checkKeepsUsed() error {
	var errs []error
	for i := 0; f != nil && i < len(f.keep); i++ {
		if p := f.keep[i]; !p.used.Load() {
			errs = append(errs, diag.Errorf(diag.NotFound, "--keep %s matches no entry; `exelink list --demangle` shows the names", p.text))
		}
	}
	return errors.Join(errs...)
}

func (f *filter) unusedDrops() (notices []ir.Notice) {
	for i := 0; f != nil && i < len(f.drop); i++ {
		if p := f.drop[i]; !p.used.Load() {
			notices = append(notices, diag.Warnf("pattern-unused", "", "--drop %s matches no entry", p.text))
		}
	}
	return notices
}
