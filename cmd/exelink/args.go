package main

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
)

// reorder puts the verb first, then its flags, then "--" and its operands, because
// urfave/cli v2 takes everything after the first operand for another.
func (s *session) reorder(app *cli.App, args []string) ([]string, error) {
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	for _, arg := range args[:end] {
		if name, value, hasValue := cutFlag(arg); isFlag(arg) && name == "json" {
			on, _ := strconv.ParseBool(value)
			s.json = on || !hasValue
		}
	}
	at := slices.IndexFunc(args, func(arg string) bool { return !isFlag(arg) })
	switch {
	case len(args) == 0:
		return nil, diag.Errorf(diag.Usage, "no verb was given; see `exelink --help`")
	case at < 0:
		return args, nil
	case args[at] == "version":
		return []string{"--version"}, nil
	case args[at] == "help":
		return s.reorder(app, append(slices.Clone(args[at+1:]), "--help"))
	}
	verb := app.Command(args[at])
	if verb == nil {
		return nil, unknownVerb(app, args[at])
	}
	flags, operands := []string{verb.Name}, []string{"--"}
	for rest := slices.Concat(args[:at], args[at+1:]); len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		if !isFlag(arg) {
			operands = append(operands, arg)
			continue
		}
		name, value, hasValue := cutFlag(arg)
		if strings.HasPrefix(arg, "-o") && findFlag(verb, name) == nil {
			name, value, hasValue = "o", arg[len("-o"):], true // as ld takes it
		}
		switch flag := findFlag(verb, name); {
		case arg == "--":
			return slices.Concat(flags, operands, rest[1:]), nil
		case name == "h" || name == "help":
			return []string{verb.Name, "--help"}, nil
		case flag == nil:
			return nil, diag.Errorf(diag.Usage, "%s has no flag %s; see `exelink %[1]s --help`", verb.Name, arg)
		case name == "strip" && hasValue && new(stripKinds).Set(value) != nil:
			// cli would call it an invalid boolean.
			return nil, diag.Errorf(diag.Usage, "%s: %v; name those, with commas between them", arg, new(stripKinds).Set(value))
		case hasValue:
			// One spelling for each flag, since cli refuses -o together with --output.
			flags = append(flags, "--"+flag.Names()[0]+"="+value)
		case name == "strip" && len(rest) > 1 && looksLikeKinds(rest[1]):
			return nil, diag.Errorf(diag.Usage, "--strip takes its kinds after an equals sign; write --strip=%s", rest[1])
		case !takesValue(flag):
			flags = append(flags, "--"+flag.Names()[0])
		case len(rest) == 1:
			return nil, diag.Errorf(diag.Usage, "%s needs a value; see `exelink %s --help`", arg, verb.Name)
		default:
			flags, rest = append(flags, "--"+flag.Names()[0], rest[1]), rest[1:]
		}
	}
	return append(flags, operands...), nil
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func cutFlag(arg string) (name, value string, hasValue bool) {
	return strings.Cut(strings.TrimLeft(arg, "-"), "=")
}

// looksLikeKinds reports whether arg is a value for --strip, and not a file.
func looksLikeKinds(arg string) bool {
	if new(stripKinds).Set(arg) != nil {
		return false
	}
	info, err := os.Stat(arg)
	return err != nil || info.IsDir()
}

func findFlag(verb *cli.Command, name string) cli.Flag {
	for _, flag := range verb.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// takesValue reports whether the next argument belongs to the flag. A generic flag
// is one whose value is optional, and so must follow an equals sign.
func takesValue(flag cli.Flag) bool {
	switch flag.(type) {
	case *cli.BoolFlag, *cli.GenericFlag:
		return false
	}
	return true
}

func unknownVerb(app *cli.App, name string) error {
	var verbs []string
	for _, verb := range app.VisibleCommands() {
		verbs = append(verbs, verb.Name)
	}
	return diag.Errorf(diag.Usage, "there is no verb %q; use one of %s", name, strings.Join(verbs, ", "))
}

// cutPair splits a flag's value at its first equals sign.
func cutPair(c *cli.Context, flag, form, value string) (left, right string, err error) {
	left, right, found := strings.Cut(value, "=")
	if !found || left == "" {
		return "", "", usagef(c, "--%s takes %s, not %q", flag, form, value)
	}
	return left, right, nil
}

// targetsOf returns the chips that a flag names, each use with commas between them.
func targetsOf(c *cli.Context, flag string) (targets []string) {
	for _, list := range c.StringSlice(flag) {
		for target := range strings.SplitSeq(list, ",") {
			targets = append(targets, strings.ToLower(strings.TrimSpace(target)))
		}
	}
	return targets
}

// memberName takes a chip in either case, and a bundle's own id for it too, which is
// how clang-offload-bundler names a member.
func memberName(value string) string {
	value = strings.ToLower(value)
	id := strings.LastIndex(value, "/") + 1
	if _, target, isID := strings.Cut(value[id:], "-amdhsa--"); isID {
		return value[:id] + target
	}
	return value
}

func textFlag(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func fromFlag() cli.Flag {
	return textFlag("from", "read the inputs as `FORMAT`, whatever their content suggests")
}
