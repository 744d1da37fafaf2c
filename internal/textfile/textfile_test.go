package textfile

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// asSaved returns a text as editors and shells save it.
func asSaved(text string) map[string][]byte {
	wide := func(order binary.AppendByteOrder, text string) (data []byte) {
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return data
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string][]byte{
		"clean": []byte(text), "CRLF": []byte(crlf), "BOM": []byte("\ufeff" + text), "no last newline": []byte(strings.TrimSpace(text)),
		"PowerShell": wide(binary.LittleEndian, "\ufeff"+crlf), "big-endian": wide(binary.BigEndian, "\ufeff"+text),
		"untidy": []byte("\n# a comment, and it's long\n" + strings.ReplaceAll(text, "\n", " \t # why\n\n  ")),
	}
}

const response, renames = "a.rocm 'b é.rocm'\n-o \"it's \\\"x\\\"\"\n", "a=b\nc = é\n'e f' g\n"

func TestWords(t *testing.T) {
	for name, data := range asSaved(response) {
		if got, err := Words(data); err != nil || !slices.Equal(got, []string{"a.rocm", "b é.rocm", "-o", `it's "x"`}) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	if _, err := Words([]byte("a\n'b")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("an open quote: %v", err)
	}
}

func TestRenames(t *testing.T) {
	for name, data := range asSaved(renames) {
		if got, err := Renames(data); err != nil || !slices.Equal(got, [][2]string{{"a", "b"}, {"c", "é"}, {"e f", "g"}}) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	if _, err := Renames([]byte("a=b\nc\n")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("half a rename: %v", err)
	}
}

// Words that are quoted as Bazel quotes them read back as they were.
func FuzzText(f *testing.F) {
	for _, data := range asSaved(response + renames) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = Renames(data)
		words, _ := Words(data)
		var quoted strings.Builder
		for _, word := range words {
			quoted.WriteString("'" + strings.ReplaceAll(word, "'", `'\''`) + "'\n")
		}
		if again, err := split(quoted.String(), true); err != nil || !slices.Equal(again, words) {
			t.Errorf("%q reads back as %q, %v", words, again, err)
		}
	})
}
