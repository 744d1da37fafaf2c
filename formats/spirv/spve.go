package spirv

import (
	"errors"
	"io"

	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/internal/spv/layout"
	"github.com/exelink/exelink/ir"
)

// A tag is a label, and an extra of the executable. The exception is matmulTag,
// which makes the runtime divide the group counts by 16: that is an extra of each entry.
const (
	labelExtra = "tag"
	matmulTag  = "__matmul__"
)

func decodeSPVE(data []byte, f ir.Format, slots spveSlots) (*ir.Executable, error) {
	r, root, err := iree.Open(data, spveIdentifier)
	if err != nil {
		return nil, err
	}
	root.Known("ExecutableDef", slots.count)
	exports, code := readSPVEExports(root, slots)
	subgroups := root.U32s(slots.subgroups)
	if len(subgroups) != len(exports) && len(subgroups) > 0 {
		root.Failf(slots.subgroups, "there are %d for %d entry points", len(subgroups), len(exports))
	}
	tag, values, pipeline := root.Text(slots.tag), readValues(root.Table(slots.values)), readSPVELayout(root.Table(slots.layout))
	if err := r.Err(); err != nil {
		return nil, err
	}

	d := newDecoder(data, f)
	if err := d.readModules(code, values.byID()); err != nil {
		return nil, err
	}
	if err := d.addEntries(exports); err != nil {
		return nil, err
	}
	x := d.x
	for i := range x.Entries {
		e := &x.Entries[i]
		if len(subgroups) > 0 {
			e.Subgroup = subgroups[i]
		}
		if string(tag) == matmulTag {
			e.Extras = append(e.Extras, ir.Extra{Name: layout.DispatchTagExtra, Class: ir.Behaviour, Data: tag})
		}
		if root.Has(slots.layout) {
			if err := d.declare(&pipeline, e); err != nil {
				return nil, err
			}
		}
	}
	values.keepUnread(x.Entries)
	iree.ReadLocations(root, slots.locations, slots.stages, x.Entries)
	x.Sources = iree.ReadSources(root, slots.sources)
	if x.Extras = r.Unknown(); len(tag) > 0 && string(tag) != matmulTag {
		x.Extras = append(x.Extras, ir.Extra{Name: labelExtra, Class: ir.Descriptive, Data: tag})
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return x, nil
}

func readSPVEExports(root flat.Table, slots spveSlots) (exports []export, code [][]byte) {
	for _, name := range root.Strings(slots.names) {
		exports = append(exports, export{name: name})
	}
	if slots.modules.Index < 0 {
		if code = [][]byte{root.Vector(slots.code, 4)}; len(code[0]) == 0 {
			root.Failf(slots.code, "the module is missing")
		}
		return exports, code
	}
	code, indices := codeOf(root, slots.modules), root.U32s(slots.indices)
	if len(indices) != len(exports) {
		root.Failf(slots.indices, "there are %d for %d entry points", len(indices), len(exports))
		return nil, nil
	}
	for i, index := range indices {
		if exports[i].module = index; uint64(index) >= uint64(len(code)) {
			root.Failf(slots.indices, "there is no module %d among %d", index, len(code))
		}
	}
	return exports, code
}

// spveShared is what the early revisions hold once for all entries.
type spveShared struct {
	tag      []byte
	pipeline layout.Pipeline
	values   valueTable
}

func shareSPVE(x *ir.Executable, slots spveSlots) (s spveShared, err error) {
	var errs []error
	if slots.tag.Index >= 0 {
		if s.tag, err = layout.DispatchTag(x.Entries); s.tag == nil {
			s.tag = iree.FindExtra(x.Extras, labelExtra)
		}
		errs = append(errs, err)
	}
	if slots.layout.Index >= 0 {
		s.pipeline, err = layout.Unite(x.Entries)
		errs = append(errs, err)
	}
	if slots.values.Index >= 0 {
		s.values, err = valuesOf(x.Entries)
		errs = append(errs, err)
	}
	return s, errors.Join(errs...)
}

func encodeSPVE(w io.Writer, x *ir.Executable, slots spveSlots) error {
	shared, err := shareSPVE(x, slots)
	if err != nil {
		return err
	}
	b, err := newBuilder(x, len(shared.pipeline.Sets))
	if err != nil {
		return err
	}
	fields := []flat.Field{iree.WriteSources(b, slots.sources, x.Sources)}
	locations, stages := iree.WriteLocations(b, slots.locations, slots.stages, x.Entries)
	fields = append(fields, locations, stages)

	var ordinals map[*ir.Image]uint32
	if slots.modules.Index >= 0 {
		var modules flat.Ref
		modules, ordinals = writeModules(b, x.Images)
		fields = append(fields, slots.modules.Ref(modules))
	} else {
		fields = append(fields, slots.code.Ref(writeCode(b, x.Images[0])))
	}
	indices, subgroups, anySubgroup := make([]uint32, len(x.Entries)), make([]uint32, len(x.Entries)), false
	for i := range x.Entries {
		indices[i], subgroups[i] = ordinals[x.Entries[i].Image], x.Entries[i].Subgroup
		anySubgroup = anySubgroup || subgroups[i] != 0
	}
	if slots.indices.Index >= 0 {
		fields = append(fields, slots.indices.Ref(b.U32s(indices)))
	}
	if slots.subgroups.Index >= 0 && anySubgroup {
		fields = append(fields, slots.subgroups.Ref(b.U32s(subgroups)))
	}
	if slots.layout.Index >= 0 {
		fields = append(fields, slots.layout.Ref(writeSPVELayout(b, &shared.pipeline)))
	}
	// Without a tag before it, even an empty table is what tells a revision from the next.
	if len(shared.values) > 0 || slots.values.Index >= 0 && slots.tag.Index < 0 {
		fields = append(fields, slots.values.Ref(shared.values.write(b)))
	}
	if shared.tag != nil {
		fields = append(fields, slots.tag.Ref(b.Text(shared.tag)))
	}
	fields = append(fields, slots.names.Ref(flat.List(b, x.Entries, func(e ir.Entry) flat.Ref { return b.String(e.Name) })))
	return iree.Write(w, b, b.Table(fields...), spveIdentifier, false)
}
