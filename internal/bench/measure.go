package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// command is a command line, and the file that it writes.
type command struct {
	args   []string
	output string
	stdout bool // the output is what it prints
	check  func(output string) error
}

// cost is what a command takes.
type cost struct {
	time       time.Duration // the median
	peak, heap float64       // MB resident: all of it, and what is not a mapped file
}

// runOnce starts the command behind a prefix, and calls watch while it runs.
func (c *command) runOnce(prefix []string, watch func(pid int, done <-chan struct{})) (time.Duration, error) {
	_ = os.RemoveAll(c.output) // so that nobody pays for deleting the last run's
	args := slices.Concat(prefix, c.args)
	cmd := exec.Command(args[0], args[1:]...)
	messages, err := os.Create("messages")
	if err != nil {
		return 0, err
	}
	defer messages.Close()
	cmd.Stderr = messages
	if c.stdout {
		out, err := os.Create(c.output)
		if err != nil {
			return 0, err
		}
		defer out.Close()
		cmd.Stdout = out
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("%w; .ci/install-judges installs the peers", err)
	}
	if watch == nil {
		err = cmd.Wait()
	} else {
		done := make(chan struct{})
		go func() { err = cmd.Wait(); close(done) }()
		watch(cmd.Process.Pid, done)
	}
	took := time.Since(start)
	if err != nil {
		text, _ := os.ReadFile("messages")
		return 0, fmt.Errorf("%s: %w\n%.2000s", c.args[0], err, text)
	}
	return took, nil
}

// memory asks GNU time for the peak, because a child of this process would count
// this process's memory as its own. The heap can only be sampled.
func (c *command) memory() (result cost, err error) {
	_, err = c.runOnce([]string{"time", "-f", "%M", "-o", "peak"}, func(pid int, done <-chan struct{}) {
		for {
			child, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%s/status", bytes.TrimSpace(child)))
			_, rest, _ := bytes.Cut(status, []byte("RssAnon:"))
			result.heap = max(result.heap, megabytes(rest))
			select {
			case <-done:
				return
			case <-time.After(500 * time.Microsecond):
			}
		}
	})
	text, _ := os.ReadFile("peak")
	result.peak = megabytes(text)
	return result, err
}

func megabytes(kibibytes []byte) float64 {
	n, _ := strconv.Atoi(append(strings.Fields(string(kibibytes)), "")[0])
	return float64(n) * 1024 / 1e6
}

// compare runs the commands in turn, so that a busy spell hits them all alike.
// The first round measures memory, warms the caches, and has its outputs checked.
func compare(commands []command, patience time.Duration) ([]cost, error) {
	costs, times := make([]cost, len(commands)), make([][]time.Duration, len(commands))
	for i := range commands {
		var err error
		if costs[i], err = commands[i].memory(); err == nil && commands[i].check != nil {
			err = commands[i].check(commands[i].output)
		}
		if err != nil {
			return nil, err
		}
	}
	for start := time.Now(); len(times[0]) < 3 || time.Since(start) < patience; {
		for i := range commands {
			took, err := commands[i].runOnce(nil, nil)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	for i := range commands {
		slices.Sort(times[i])
		costs[i].time = times[i][len(times[i])/2]
		_ = os.RemoveAll(commands[i].output) // some have 2 GB
	}
	return costs, nil
}
