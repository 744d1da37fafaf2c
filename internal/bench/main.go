// Command bench measures exelink beside its peers and a plain copy, on Linux. It
// builds its inputs, checks every output, and prints a table of ratios.
// docs/performance.md has the method and the results.
//
//	go run ./internal/bench [-only REGEXP] [-work DIR] [-chart FILE]
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/exelink/exelink/internal/judge"
)

func main() {
	only := flag.String("only", "", "run only the jobs whose name matches `REGEXP`")
	work := flag.String("work", filepath.Join(os.TempDir(), "exelink-bench"), "keep the inputs, about 6 GB, in `DIR`")
	chart := flag.String("chart", "", "draw the ratios in `FILE`, as SVG")
	patience := flag.Duration("time", 4*time.Second, "repeat each job for about this long, and at least three times")
	flag.Parse()
	if err := run(*only, *work, *chart, *patience); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only, work, chart string, patience time.Duration) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if chart != "" {
		chart, _ = filepath.Abs(chart) // fails only without a working folder, as the next step would
	}
	if err := enter(work); err != nil {
		return err
	}
	var results []result
	for _, j := range jobs {
		if !wanted.MatchString(j.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, j.name)
		r, err := j.measure(patience)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		results = append(results, r)
	}
	printResults(results)
	if wanted.MatchString("scaling") {
		if err := printScaling(patience / 8); err != nil {
			return err
		}
	}
	if chart == "" {
		return nil
	}
	return os.WriteFile(chart, drawChart(results), 0o644)
}

// enter makes work the working folder, with exelink built in it as for a release.
func enter(work string) error {
	work, err := filepath.Abs(work)
	if err == nil {
		err = os.MkdirAll(work, 0o755)
	}
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-C", judge.Root(), "-tags", "urfave_cli_no_docs", "-o", work, "./cmd/exelink")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	if err := os.Setenv("PATH", work+":"+filepath.Join(judge.Home(), "bin")+":"+os.Getenv("PATH")); err != nil {
		return err
	}
	return os.Chdir(work)
}
