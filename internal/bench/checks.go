package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/exelink/exelink/internal/judge"
)

func printed(args ...string) ([]byte, error) {
	var messages bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = &messages
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s%.2000s", args[0], err, text, messages.String())
	}
	return text, nil
}

func shell(args ...string) error {
	_, err := printed(args...)
	return err
}

func accepts(args ...string) func(string) error {
	return func(output string) error { return shell(append(args, output)...) }
}

func expect(output, what string, got, want int) error {
	if got != want {
		return fmt.Errorf("%s has %d %s, not %d", output, got, what, want)
	}
	return nil
}

func smallerThan(output string, size int64) error {
	info, err := os.Stat(output)
	if err == nil && info.Size() >= size {
		err = fmt.Errorf("%s has %d bytes", output, info.Size())
	}
	return err
}

// mentions checks that a word occurs at least n times, or never if n is 0.
func mentions(word string, n int) func(string) error {
	return func(output string) error {
		data, err := os.ReadFile(output)
		if err != nil {
			return err
		}
		return expect(output, "mentions of "+word, min(bytes.Count(data, []byte(word)), max(n, 1)), n)
	}
}

// loadedKernels counts the kernels that AMD's loader finds.
func loadedKernels(path string) (n int, err error) {
	text, err := printed("python3", judge.Testdata("judges/rocr_load.py"), filepath.Join(judge.Home(), "rocr/lib/libhsa-runtime64.so.1"), path, os.DevNull)
	if err != nil {
		return 0, err
	}
	var loaded judge.Loaded
	err = json.Unmarshal(text, &loaded)
	for symbol := range loaded.Symbols {
		if loaded.Status == 0 && strings.HasSuffix(symbol, ".kd") {
			n++
		}
	}
	return n, err
}

func loads(kernels int) func(string) error {
	return func(output string) error {
		n, err := loadedKernels(output)
		if err != nil {
			return err
		}
		return expect(output, "kernels in AMD's loader", n, kernels)
	}
}

func hasEntries(n int) func(string) error {
	return func(output string) error {
		if err := shell("spirv-val", output); err != nil {
			return err
		}
		text, err := printed("spirv-dis", "--raw-id", output)
		if err != nil {
			return err
		}
		return expect(output, "entry points", bytes.Count(text, []byte("OpEntryPoint")), n)
	}
}
