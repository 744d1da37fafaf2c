//go:build linux

package container_test

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/container/vmfb"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/link"
)

// guarded returns a copy of data that faults on a read of the whole pages inside
// the given range.
func guarded(t *testing.T, data []byte, offset, size int) []byte {
	t.Helper()
	mapped, err := unix.Mmap(-1, 0, len(data), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(mapped) })
	copy(mapped, data)
	page := os.Getpagesize()
	if err := unix.Mprotect(mapped[(offset+page-1)/page*page:(offset+size)/page*page], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return mapped
}

func TestWeightsAreNeitherReadNorCopied(t *testing.T) {
	const name, size = "bigweights.vulkan.3.14.vmfb", 32 << 20
	var module bytes.Buffer
	if err := vmfb.WriteWithWeights(&module, fixture(t, name), size); err != nil {
		t.Fatal(err)
	}
	m, _ := vmfb.Parse(module.Bytes())
	weights := m.Segments[slices.IndexFunc(m.Segments, func(s *vmfb.Segment) bool { return len(s.Data) == size })]
	data := guarded(t, module.Bytes(), int(weights.Offset), size)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := parallel.Guard(func() error {
		changed, _, err := link.Rewrite(t.Context(), io.Discard, data, stripping())
		if !changed || listing(t, data) != listing(t, fixture(t, name)) {
			t.Error("the module is not stripped, or not listed")
		}
		return err
	})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > size/4 {
		t.Errorf("got %v, and %d bytes allocated", err, allocated)
	}
	stripped := edited(t, module.Bytes(), stripping())
	checkZip(t, stripped)
	programs[name].wantSame(t, stripped, programs[name].run(t, fixture(t, name)), false)
}

func TestOtherTargetsAreNotRead(t *testing.T) {
	const size = 1 << 20
	plain := bundled(t, bundle.Form{Align: uint64(os.Getpagesize())},
		bundle.Entry{ID: idPrefix + "gfx90a:xnack+", Data: make([]byte, size)},
		bundle.Entry{ID: idPrefix + "gfx90a:xnack-", Data: twoChips(t)[0].Images[0].Data})
	data := guarded(t, plain, os.Getpagesize(), size)
	var found []string
	err := parallel.Guard(func() error {
		for m, err := range link.Walk(data, &link.WalkOptions{Target: "gfx90a:xnack-"}) {
			if found = append(found, m.Name); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || !slices.Equal(found, []string{"gfx90a:xnack-"}) {
		t.Errorf("got %q and %v", found, err)
	}
}
