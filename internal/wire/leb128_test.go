package wire

import (
	"bytes"
	"math"
	"testing"
)

func TestLEB128(t *testing.T) {
	// The examples of DWARF 5, section 7.6.
	for value, encoded := range map[int64][]byte{2: {2}, -2: {0x7e}, 127: {0xff, 0}, -127: {0x81, 0x7f}, 128: {0x80, 1}, -128: {0x80, 0x7f}} {
		if got := AppendSleb(nil, value); !bytes.Equal(got, encoded) || NewReader("", encoded, 0).Sleb() != value {
			t.Errorf("%d is written as %x, or %x is misread", value, got, encoded)
		}
	}
	if got := NewReader("", AppendSleb(nil, math.MinInt64), 0).Sleb(); got != math.MinInt64 {
		t.Errorf("the lowest number comes back as %d", got)
	}
	if r := NewReader("", []byte{0xb9, 0x64, 0x80}, 0); r.Uleb() != 12857 || r.Uleb() != 0 || r.Err() == nil {
		t.Error("12857 and a number with no end are misread")
	}
}
