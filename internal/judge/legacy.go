package judge

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

// LoadVersion1 is Load for the code object inside a BIF. The loader crashes on some
// that are malformed, which counts as a refusal.
func LoadVersion1(t testing.TB, code []byte) (loaded Loaded, ok bool) {
	t.Helper()
	Tool(t, "llvm-nm-19")
	loaded.Image = filepath.Join(t.TempDir(), "image")
	stdout, _, ok := Try(t, "python3", "-B", Testdata("judges/rocr_load_v1.py"), Installed(t, "rocr/lib/libhsa-runtime64.so.1"), Write(t, "code", code), loaded.Image)
	return loaded, json.Unmarshal([]byte(stdout), &loaded) == nil && ok
}
