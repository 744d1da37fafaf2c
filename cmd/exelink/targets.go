package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/bif"
	"github.com/exelink/exelink/internal/diag"
)

func (s *session) targetsVerb() *cli.Command {
	return &cli.Command{
		Name:      "targets",
		Usage:     "list the chips that exelink knows, or look some up",
		UsageText: "exelink targets [--json] [NAME...]",
		Description: `Lists the chips of ROCm, and those of the legacy drivers that wrote BIF files. A NAME
is a chip under either name, a family or an architecture, in upper or lower case.
ARCHITECTURE:ID looks up the e_flags of a BIF 3.x file, as drivers of late 2017 numbered them.

Examples:
  exelink targets
  exelink targets ellesmere gfx90a
  exelink targets hsail64:18`,
		Action: s.targets,
	}
}

type targetsJSON struct {
	outcome
	ROCm []rocmChipJSON `json:"rocm"`
	BIF  []bifChipJSON  `json:"bif"`
}

type rocmChipJSON struct {
	Chip     string   `json:"chip"`
	Mach     uint8    `json:"mach"`
	Features []string `json:"features"`
}

type bifChipJSON struct {
	Architecture string   `json:"architecture"`
	Family       string   `json:"family"`
	Chip         string   `json:"chip"`
	GFX          string   `json:"gfx,omitempty"`
	Machine      uint16   `json:"e_machine"`
	IDs          []uint32 `json:"chip_ids,omitempty"`
}

func (c *rocmChipJSON) names() []string { return []string{c.Chip, "rocm"} }

func (c *bifChipJSON) names() []string {
	names := []string{c.Architecture, c.Family, c.Chip, c.GFX, "bif", c.Architecture + ":" + c.Chip}
	for _, id := range c.IDs {
		names = append(names, fmt.Sprintf("%s:%d", c.Architecture, id))
	}
	return names
}

func knownTargets() *targetsJSON {
	return &targetsJSON{
		ROCm: convertAll(amdgpu.Processors(), func(p *amdgpu.Processor) rocmChipJSON {
			return rocmChipJSON{p.Name, p.Mach, strings.Fields(wordIf(p.SRAMECC, "sramecc ") + wordIf(p.XNACK, "xnack"))}
		}),
		BIF: convertAll(bif.Targets(), func(t *bif.Target) bifChipJSON {
			return bifChipJSON{t.Architecture.Name, t.Chip.Family, t.Chip.Name, t.Chip.GFX, uint16(t.Chip.Machine), t.IDs}
		}),
	}
}

// keep leaves the chips that one of the names means, and refuses a name that means none.
func (t *targetsJSON) keep(wanted []string) error {
	used := map[string]bool{}
	unwanted := func(names []string) bool {
		found := false
		for _, name := range wanted {
			if slices.ContainsFunc(names, func(n string) bool { return n != "" && strings.EqualFold(n, strings.TrimSpace(name)) }) {
				used[name], found = true, true
			}
		}
		return !found
	}
	t.ROCm = slices.DeleteFunc(t.ROCm, func(c rocmChipJSON) bool { return unwanted(c.names()) })
	t.BIF = slices.DeleteFunc(t.BIF, func(c bifChipJSON) bool { return unwanted(c.names()) })
	var errs []error
	for _, name := range wanted {
		if !used[name] {
			errs = append(errs, diag.Errorf(diag.NotFound, "%q is no known chip, family or architecture; `exelink targets` lists them all", name))
		}
	}
	return errors.Join(errs...)
}

func (s *session) targets(c *cli.Context) error {
	table := knownTargets()
	if c.NArg() > 0 {
		if err := table.keep(c.Args().Slice()); err != nil {
			return err
		}
	}
	if s.json {
		return s.printJSON(table)
	}
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(columns, wordIf(len(table.ROCm) > 0, "ROCM CHIP\tMACH\tFEATURES\n"))
	for _, chip := range table.ROCm {
		fmt.Fprintf(columns, "%s\t%#x\t%s\n", chip.Chip, chip.Mach, cmp.Or(strings.Join(chip.Features, " "), "-"))
	}
	if len(table.BIF) > 0 {
		fmt.Fprint(columns, wordIf(len(table.ROCm) > 0, "\n"), "BIF ARCHITECTURE\tFAMILY\tCHIP\tTODAY\t2.X MACHINE\t3.X IDS\n")
	}
	for _, chip := range table.BIF {
		ids := strings.Trim(fmt.Sprint(chip.IDs), "[]")
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%d\t%s\n", chip.Architecture, chip.Family, chip.Chip, cmp.Or(chip.GFX, "-"), chip.Machine, cmp.Or(ids, "-"))
	}
	_ = columns.Flush() // into memory
	return s.print(text.Bytes())
}
