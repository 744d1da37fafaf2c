package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// In these, ALL is n files of one entry, ONE is their merge, and OUT is the output.
var scaledVerbs = []string{
	"merge ALL -o OUT", "strip ONE -o OUT", "rename ONE --prefix p_ -o OUT", "convert ONE --to FORMAT -o OUT", "convert ONE --drop copy1* -o OUT",
	"extract ONE --images -o OUT", "list -l ONE", "info ONE", "diff ONE ONE", "verify ONE",
}

// printScaling compares each verb with itself on a tenth of the input.
func printScaling(patience time.Duration) error {
	fmt.Print("\n| Ten times the entries | ROCM, 1,000 to 10,000: time, memory | SPVE, 500 to 5,000: time, memory |\n|---|---|---|\n")
	for _, verb := range scaledVerbs {
		fmt.Printf("| `%s` |", verb)
		for _, family := range []struct {
			fixture, other string
			n              int
		}{{"iree/a.rocm", "hip1", 1000}, {"iree/a.s6.spve", "vke1", 500}} {
			var commands []command
			for _, n := range []int{family.n, 10 * family.n} {
				folder, err := renamedCopies(family.fixture, n)
				if err != nil {
					return err
				}
				words := strings.NewReplacer("ALL", "@"+folder+"/all", "ONE", folder+"/one", "FORMAT", family.other).Replace(verb)
				commands = append(commands, writing("scaled", scaledCheck(verb, n), "exelink "+words))
			}
			costs, err := compare(commands, patience)
			if err != nil {
				return fmt.Errorf("%s: %w", verb, err)
			}
			fmt.Printf(" %.1f×, %.1f× |", float64(costs[1].time)/float64(costs[0].time), costs[1].peak/costs[0].peak)
		}
		fmt.Println()
	}
	return nil
}

func scaledCheck(verb string, n int) func(string) error {
	switch name, _, _ := strings.Cut(verb, " "); name {
	case "list":
		return mentions("copy", n)
	case "info":
		return mentions(fmt.Sprint(n, " entries"), 1)
	case "extract":
		return accepts("sh", "-c", `exelink verify "$0"/*`)
	case "diff", "verify":
		return nil // the exit status is the answer
	}
	return accepts("exelink", "verify")
}

// renamedCopies writes n copies of a fixture with other names, and their merge.
func renamedCopies(fixture string, n int) (folder string, err error) {
	folder = fmt.Sprint("scaled", filepath.Ext(fixture), n)
	return folder, once(folder, func() error {
		data, err := os.ReadFile(judge.Testdata(fixture))
		if err != nil {
			return err
		}
		x, err := link.Decode(data, nil)
		if err != nil {
			return err
		}
		paths := make([]string, n)
		err = parallel.Each(n, func(i int) error {
			paths[i] = fmt.Sprint(folder, "/", i)
			return writeRenamed(paths[i], x, fmt.Sprintf("copy%d_", i))
		})
		if err == nil {
			err = os.WriteFile(folder+"/all", []byte(strings.Join(paths, "\n")), 0o644)
		}
		if err != nil {
			return err
		}
		return shell("exelink", "merge", "@"+folder+"/all", "-o", folder+"/one")
	})
}

func writeRenamed(path string, x *ir.Executable, prefix string) error {
	x, _, err := link.Rename(x, map[string]string{x.Entries[0].Name: prefix + x.Entries[0].Name})
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if _, err := link.Emit(context.Background(), &out, x, nil); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}
