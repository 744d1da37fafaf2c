package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
)

// Release builds set these with -ldflags.
var version, commit string

const conventions = `Flags may follow operands. "-" is standard input or output, and @FILE stands for
the arguments in FILE. Inputs are known by their content, not by their names.

The exit status is 0 for success, 1 if diff or verify answers no, and 2 for any
failure. A failure changes no file.

Example:
  exelink merge a.rocm b.rocm -o ab.rocm`

func init() { cli.FlagStringer = flagLine }

func (s *session) app() *cli.App {
	app := &cli.App{
		Name:        "exelink",
		HelpName:    "exelink",
		Usage:       "ld, objcopy, nm and diff for finished GPU executables",
		UsageText:   "exelink VERB [flags] [files]",
		Description: conventions,
		Version:     versionString(),
		Commands: []*cli.Command{
			s.mergeVerb(), s.stripVerb(), s.renameVerb(), s.convertVerb(), s.extractVerb(), s.replaceVerb(),
			s.listVerb(), s.infoVerb(), s.diffVerb(), s.verifyVerb(), s.formatsVerb(), s.targetsVerb(),
			s.completionVerb(), s.manualVerb(),
		},
		Writer:                    s.stdout,
		ErrWriter:                 s.stderr,
		DisableSliceFlagSeparator: true, // f<a,b> is one name
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
	}
	for _, verb := range app.Commands {
		verb.HideHelpCommand = true // or a file named h would be taken for one
		verb.OnUsageError, verb.Before = usageError, s.takeContainerKind
		verb.Flags = append(verb.Flags, &cli.BoolFlag{Name: "json", Usage: "print one JSON object for each input, errors included", DisableDefaultText: true})
	}
	return app
}

func usageError(c *cli.Context, err error, inVerb bool) error {
	help := "exelink --help"
	if inVerb {
		help = fmt.Sprintf("exelink %s --help", c.Command.Name)
	}
	return diag.Errorf(diag.Usage, "%v; see `%s`", err, help)
}

// usagef returns the error for a wrong command line, which points to the verb's help.
func usagef(c *cli.Context, format string, args ...any) error {
	return usageError(c, fmt.Errorf(format, args...), true)
}

func versionString() string {
	number, revision := version, commit
	if info, ok := debug.ReadBuildInfo(); ok {
		if number == "" {
			number = strings.Trim(info.Main.Version, "()")
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" && revision == "" {
				revision = setting.Value
			}
		}
	}
	return fmt.Sprintf("%s (commit %s)", cmp.Or(number, "devel"), cmp.Or(revision, "unknown"))
}
