package integrations

import (
	"debug/elf"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestArchive(t *testing.T) {
	s := newShell(t, "sha256sum")
	s.run(`cd "$PREFIX/.." && sha256sum -c SHA256SUMS`, "OK")
	s.run("exelink --version", version, "commit")
	s.run("exelink merge --strip kernels/a.rocm kernels/b.rocm -o ab.rocm")
	s.hasBothKernels("ab.rocm")
	if runtime.GOOS == "linux" {
		program, err := elf.Open(filepath.Join(s.prefix, "bin/exelink"))
		if err != nil || program.Section(".interp") != nil {
			t.Errorf("the program is not static: %v", err)
		}
	}
}

func TestManPage(t *testing.T) {
	s := newShell(t, "groff")
	text := s.run(`groff -ww -man -Tascii -P-cbou "$PREFIX/share/man/man1/exelink.1"`, "--strip[=KINDS]", "exelink merge a.rocm b.rocm -o ab.rocm")
	if strings.Contains(text, "warning: ") {
		t.Error(text)
	}
}

func TestCompletions(t *testing.T) {
	s := newShell(t, "zsh", "fish")
	s.run(`. "$PREFIX/share/bash-completion/completions/exelink"; COMP_WORDS=(exelink merge --dup) COMP_CWORD=2; _exelink; echo "${COMPREPLY[@]}"`, "--duplicates")
	s.run(`fish -c 'source $PREFIX/share/fish/vendor_completions.d/exelink.fish; complete -C "exelink strip --so"'`, "--sources")
	// Outside a terminal zsh completes nothing, so a stand-in shows what it is offered.
	s.run(`zsh -c '_arguments() { print -l $@ }; words=(exelink rename --) CURRENT=3; . $PREFIX/share/zsh/site-functions/_exelink'`, "*--prefix[")
}
