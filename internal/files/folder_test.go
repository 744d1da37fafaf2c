package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNamesFromAFileStayInTheFolder(t *testing.T) {
	root := filepath.Join(t.TempDir(), "new", "out")
	cases := [][2]string{
		{"../../up.mlir", "up.mlir"}, {"/srv/a.mlir", "srv/a.mlir"}, {`C:\src\..\b.mlir`, "C_/src/b.mlir"},
		{"srv/A.mlir", "srv/A_2.mlir"}, {"srv", "srv_2"}, {"up.mlir/x", "up_2.mlir/x"}, {"..", "unnamed"}, {"", "unnamed_2"},
		{"a\x00\n\xff.cl", "a___.cl"}, {strings.Repeat("n", 999), strings.Repeat("n", 200)}, {strings.Repeat("d/", 999) + "f", strings.Repeat("d/", 11) + "f"},
	}
	var items []Item
	for _, c := range cases {
		items = append(items, Item{Name: c[0]})
	}
	outputs, undo, err := InFolder(root, items)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if want := filepath.Join(root, c[1]); outputs[i].Path != want {
			t.Errorf("%q goes to %s, want %s", c[0], outputs[i].Path, want)
		}
	}
	undo()
	if _, err := os.Stat(filepath.Dir(root)); err == nil {
		t.Error("folders are left after undo")
	}
}

func TestALinkInTheFolderIsNotFollowed(t *testing.T) {
	root := t.TempDir()
	if err := os.Symlink(t.TempDir(), filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	for _, name := range []string{"link", "link/a.mlir"} {
		if _, _, err := InFolder(root, []Item{{Name: name}}); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}
