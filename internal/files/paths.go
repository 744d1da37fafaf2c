package files

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/exelink/exelink/internal/diag"
)

const standardError = "/dev/stderr"

// IsStandardOutput reports whether writing to path means writing to standard output.
// Its names are links, so following them would replace the file that the shell opened.
func IsStandardOutput(path string) bool {
	return path == Standard || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1"
}

// checkDistinct refuses two names of one file, since the last output would silently win.
func checkDistinct(outputs []*Output) error {
	if len(outputs) == 1 {
		return nil
	}
	seen := map[string]bool{}
	for _, o := range outputs {
		place := Standard
		if !IsStandardOutput(o.Path) {
			place = realPath(o.Path)
		}
		if seen[place] && o.Path != os.DevNull {
			return diag.Errorf(diag.Usage, "%s is named as two outputs; give each a file of its own", o.Path)
		}
		seen[place] = true
	}
	return nil
}

// realPath resolves what it can of a path. Writing to it reports any fault.
func realPath(path string) string {
	target, _ := followLinks(path)
	folder, name := filepath.Split(target)
	if !filepath.IsAbs(folder) {
		here, _ := os.Getwd()
		folder = here + string(filepath.Separator) + folder
	}
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil || name == "" {
		return path
	}
	return filepath.Join(folder, name)
}

// followLinks returns the file that writing to path reaches, which need not exist.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // not Join, which would resolve ".." across links
		}
		path = target
	}
	return "", errors.New("too many levels of symbolic links")
}
