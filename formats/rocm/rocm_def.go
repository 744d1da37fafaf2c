package rocm

import (
	"io"

	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/ir"
)

const rocmIdentifier = "ROCM"

// rocmSlots is the root table of one revision of ROCM. All but the image and the
// sources run parallel, with an element for each entry.
type rocmSlots struct {
	names, blockSizes, sharedSizes, image, locations, stages, sources flat.Slot
	count                                                             int
}

func newROCMSlots(count, sharedSizes, image, locations, stages, sources int) rocmSlots {
	return rocmSlots{
		names:       flat.Slot{Index: 0, Name: "entry_points"},
		blockSizes:  flat.Slot{Index: 1, Name: "block_sizes"},
		sharedSizes: flat.Slot{Index: sharedSizes, Name: "shared_memory_sizes"},
		image:       flat.Slot{Index: image, Name: "hsaco_image"},
		locations:   flat.Slot{Index: locations, Name: "source_locations"},
		stages:      flat.Slot{Index: stages, Name: "stage_locations"},
		sources:     flat.Slot{Index: sources, Name: "source_files"},
		count:       count,
	}
}

var rocmRevisions = map[ir.Format]rocmSlots{
	ROCM202105: newROCMSlots(3, -1, 2, -1, -1, -1),
	ROCM202310: newROCMSlots(4, 2, 3, -1, -1, -1),
	ROCM202402: newROCMSlots(5, 2, 3, 4, -1, -1),
	ROCM202403: newROCMSlots(7, 2, 3, 4, 5, 6),
}

// identifyROCM goes by which slot holds the image. A damaged file counts as the
// newest revision, so that Decode can say where the damage is.
func identifyROCM(data []byte) ir.Format {
	_, root := flat.Root(data, 0)
	if !root.Has(rocmRevisions[ROCM202403].image) && elfedit.Is(root.Vector(rocmRevisions[ROCM202105].image, 1)) {
		return ROCM202105
	}
	return ROCM202403
}

func decodeROCM(data []byte, f ir.Format, slots rocmSlots) (*ir.Executable, error) {
	r, root, err := iree.Open(data, rocmIdentifier)
	if err != nil {
		return nil, err
	}
	root.Known("ExecutableDef", slots.count)
	names := root.Strings(slots.names)
	blockSizes := root.Vector(slots.blockSizes, blockSizeBytes)
	sharedSizes := root.U32s(slots.sharedSizes)
	// The schema calls it a string, but the compilers of 2023 wrote no NUL after it.
	code := root.Vector(slots.image, 1)
	switch {
	case len(blockSizes) != len(names)*blockSizeBytes:
		root.Failf(slots.blockSizes, "there are %d for %d entry points", len(blockSizes)/blockSizeBytes, len(names))
	case len(sharedSizes) != len(names) && root.Has(slots.sharedSizes):
		root.Failf(slots.sharedSizes, "there are %d for %d entry points", len(sharedSizes), len(names))
	case len(code) == 0:
		root.Failf(slots.image, "the image is missing")
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	m, err := readModule(code)
	if err != nil {
		return nil, err
	}

	x := &ir.Executable{Format: f, Images: []*ir.Image{m.image}, Entries: make([]ir.Entry, len(names))}
	for i, name := range names {
		x.Entries[i] = m.entry(name, blockSizes[i*blockSizeBytes:][:blockSizeBytes])
		if len(sharedSizes) > 0 {
			x.Entries[i].DynamicShared = sharedSizes[i]
		}
	}
	iree.ReadLocations(root, slots.locations, slots.stages, x.Entries)
	x.Sources = iree.ReadSources(root, slots.sources)
	x.Extras = r.Unknown()
	if err := r.Err(); err != nil {
		return nil, err
	}
	return x, nil
}

func encodeROCM(w io.Writer, x *ir.Executable, slots rocmSlots) error {
	if err := checkLaunchable(x); err != nil {
		return err
	}
	b, err := iree.NewBuilder(x)
	if err != nil {
		return err
	}
	var blockSizes, sharedSizes []uint32
	for i := range x.Entries {
		blockSizes = append(blockSizes, x.Entries[i].Workgroup[:]...)
		sharedSizes = append(sharedSizes, x.Entries[i].DynamicShared)
	}
	sources := iree.WriteSources(b, slots.sources, x.Sources)
	locations, stages := iree.WriteLocations(b, slots.locations, slots.stages, x.Entries)
	root := b.Table(
		slots.image.Ref(b.Text(x.Images[0].Data)),
		slots.names.Ref(flat.List(b, x.Entries, func(e ir.Entry) flat.Ref { return b.String(e.Name) })),
		slots.blockSizes.Ref(b.Vector(flat.Words(blockSizes...), blockSizeBytes, 4)),
		slots.sharedSizes.Ref(b.U32s(sharedSizes)),
		locations, stages, sources,
	)
	return iree.Write(w, b, root, rocmIdentifier, false)
}
