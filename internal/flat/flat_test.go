package flat_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/flat"
)

var (
	small, word, wide = flat.Slot{Index: 0, Name: "small"}, flat.Slot{Index: 1, Name: "word"}, flat.Slot{Index: 2, Name: "wide"}
	text, wides       = flat.Slot{Index: 3, Name: "text"}, flat.Slot{Index: 4, Name: "wides"}
	children, lacking = flat.Slot{Index: 5, Name: "children"}, flat.Slot{Index: -1, Name: "lacking"}
)

func sample(t testing.TB) []byte {
	b, err := flat.NewBuilder(256)
	if err != nil {
		t.Fatal(err)
	}
	list := flat.List(b, []uint32{1, 0}, func(v uint32) flat.Ref { return b.Table(word.U32Or(v, 1)) })
	root := b.Table(small.U8(3), word.U32(4), wide.U64(1<<40), text.Ref(b.String("abc")), wides.Ref(b.Vector(flat.Words(5, 0), 8, 8)), children.Ref(list), lacking.U32(9))
	return b.Finish(root, "TEST")
}

// readAll visits every field of the sample's schema.
func readAll(data []byte) ([]uint64, error) {
	r, root := flat.Root(data, 0)
	values := []uint64{uint64(root.U8(small)), uint64(root.U32(word)), root.U64(wide), uint64(len(root.Text(text))), uint64(len(root.Vector(wides, 8))), uint64(root.U32(lacking))}
	for _, child := range root.Known("root", 6).Tables(children) {
		values = append(values, uint64(child.U32Or(word, 1)))
	}
	return values, r.Err()
}

func TestValuesComeBackOrTheCutIsNoticed(t *testing.T) {
	data, want := sample(t), []uint64{3, 4, 1 << 40, 3, 8, 0, 1, 0}
	for n := range len(data) + 1 {
		got, err := readAll(data[:n:n])
		if err == nil && !slices.Equal(got, want) || err != nil && (n == len(data) || !diag.Has(err, diag.Corrupt)) {
			t.Errorf("%d of %d bytes: got %v and %v", n, len(data), got, err)
		}
	}
	_, root := flat.Root(data, 0)
	if start, _ := root.VectorAt(wides, 8); start%8 != 0 {
		t.Errorf("64-bit elements start at %d, which IREE's verifier refuses", start)
	}
}

func TestDamageIsNamed(t *testing.T) {
	_, root := flat.Root(sample(t), 0)
	textAt := uint64(bytes.Index(sample(t), []byte("abc")))
	for want, damage := range map[string][2]uint64{
		"does not end in NUL": {textAt, 0x78787878},
		"items of 1 bytes":    {textAt - 4, 1 << 31},
		"offset is zero":      {root.Position(children, 4), 0},
		"before the file":     {uint64(binary.LittleEndian.Uint32(sample(t))), 1 << 30},
	} {
		data := sample(t)
		binary.LittleEndian.PutUint32(data[damage[0]:], uint32(damage[1]))
		if _, err := readAll(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSlotsPastTheSchemaAreReported(t *testing.T) {
	r, root := flat.Root(sample(t), 0)
	root.Known("root", 5).Known("root", 5)
	if unknown := r.Unknown(); len(unknown) != 1 || unknown[0].Name != "unknown slot 5 of root" {
		t.Errorf("got %v", unknown)
	}
}

func TestSharedOffsetsCannotExpandWithoutEnd(t *testing.T) {
	b, _ := flat.NewBuilder(1 << 17)
	long := b.String(strings.Repeat("x", 1<<16))
	r, root := flat.Root(b.Finish(b.Table(children.Ref(flat.List(b, make([]int, 1<<12), func(int) flat.Ref { return long }))), "TEST"), 0)
	if got := root.Strings(children); got != nil || !diag.Has(r.Err(), diag.Limit) {
		t.Errorf("got %d strings and %v", len(got), r.Err())
	}
}

func TestABufferPastTwoGiBIsRefused(t *testing.T) {
	if _, err := flat.NewBuilder(1 << 31); !diag.Has(err, diag.Limit) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := readAll(data); err != nil && !diag.Has(err, diag.Corrupt) && !diag.Has(err, diag.Limit) {
			t.Error(err)
		}
	})
}
