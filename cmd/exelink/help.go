package main

import (
	"strings"

	"github.com/urfave/cli/v2"
)

// flagHelp is what help, the man page and completions say of a flag.
type flagHelp struct {
	names       []string // with their dashes, the short one first
	placeholder string   // empty for a switch
	optional    bool     // the value, if any, follows an equals sign
	usage       string
}

func helpFor(flag cli.Flag) flagHelp {
	h := flagHelp{usage: flag.(cli.DocGenerationFlag).GetUsage()}
	if parts := strings.SplitN(h.usage, "`", 3); len(parts) == 3 {
		h.placeholder, h.usage = parts[1], strings.Join(parts, "")
	}
	_, h.optional = flag.(*cli.GenericFlag)
	if _, repeats := flag.(*cli.StringSliceFlag); repeats {
		h.usage += "; may be repeated"
	}
	for _, name := range flag.Names() {
		if len(name) == 1 {
			h.names = append([]string{"-" + name}, h.names...)
		} else {
			h.names = append(h.names, "--"+name)
		}
	}
	return h
}

func (h flagHelp) synopsis() string {
	names := strings.Join(h.names, ", ")
	switch {
	case h.optional:
		return names + "[=" + h.placeholder + "]"
	case h.placeholder != "":
		return names + " " + h.placeholder
	}
	return names
}

// flagLine replaces cli's own, which spells a repeatable flag twice.
func flagLine(flag cli.Flag) string {
	h := helpFor(flag)
	return h.synopsis() + "\t" + h.usage
}
