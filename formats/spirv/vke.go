package spirv

import (
	"errors"
	"io"

	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/internal/spv/layout"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

const vkeIdentifier = "VKE1"

var (
	vkePipelines = flat.Slot{Index: 0, Name: "pipelines"}
	vkeSets      = flat.Slot{Index: 1, Name: "descriptor_set_layouts"}
	vkeLayouts   = flat.Slot{Index: 2, Name: "pipeline_layouts"}
	vkeModules   = flat.Slot{Index: 3, Name: "shader_modules"}
	vkeSources   = flat.Slot{Index: 4, Name: "source_files"}

	pipelineModule   = flat.Slot{Index: 0, Name: "shader_module_ordinal"}
	pipelineName     = flat.Slot{Index: 1, Name: "entry_point"}
	pipelineLayout   = flat.Slot{Index: 2, Name: "pipeline_layout_ordinal"}
	pipelineSubgroup = flat.Slot{Index: 3, Name: "subgroup_size"}
	pipelineDebug    = flat.Slot{Index: 4, Name: "debug_info"}
	pipelineABI      = flat.Slot{Index: 5, Name: "dispatch_abi"}
	pipelineAddress  = flat.Slot{Index: 6, Name: "bda_dispatch_layout"}

	layoutOrdinals = flat.Slot{Index: 0, Name: "descriptor_set_layout_ordinals"}
)

// rangeBytes is the size of a push constant range, which is a struct in VKE1.
const rangeBytes = 12

type vkeSlots struct{ header, abi bool }

var vkeRevisions = map[ir.Format]vkeSlots{
	VKE202408: {},
	VKE202511: {header: true},
	VKE202605: {header: true, abi: true},
}

func decodeVKE(data []byte, f ir.Format, slots vkeSlots) (*ir.Executable, error) {
	r, root, err := iree.Open(data, vkeIdentifier)
	if err != nil {
		return nil, err
	}
	root.Known("ExecutableDef", vkeSources.Index+1)
	code, layouts, pipelines := codeOf(root, vkeModules), readVKELayouts(root), root.Tables(vkePipelines)
	exports := make([]export, len(pipelines))
	for i, t := range pipelines {
		exports[i] = export{t.U32(pipelineModule), t.String(pipelineName)}
		if uint64(exports[i].module) >= uint64(len(code)) {
			t.Failf(pipelineModule, "there is no module %d among %d", exports[i].module, len(code))
		}
		if ordinal := t.U32(pipelineLayout); uint64(ordinal) >= uint64(len(layouts)) {
			t.Failf(pipelineLayout, "there is no layout %d among %d", ordinal, len(layouts))
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}

	d := newDecoder(data, f)
	if err := d.readModules(code, nil); err != nil {
		return nil, err
	}
	if err := d.addEntries(exports); err != nil {
		return nil, err
	}
	for i, t := range pipelines {
		e := &d.x.Entries[i]
		if err := d.declare(&layouts[t.U32(pipelineLayout)], e); err != nil {
			return nil, err
		}
		e.Subgroup = t.U32(pipelineSubgroup)
		iree.ReadExportDebug(t.Table(pipelineDebug), e)
		if slots.abi {
			readDispatch(t.Known("PipelineDef", pipelineAddress.Index+1), e)
		} else {
			t.Known("PipelineDef", pipelineDebug.Index+1)
		}
	}
	d.x.Sources, d.x.Extras = iree.ReadSources(root, vkeSources), r.Unknown()
	if err := r.Err(); err != nil {
		return nil, err
	}
	return d.x, nil
}

func readVKELayouts(root flat.Table) []layout.Pipeline {
	sets, tables := readSets(root, vkeSets), root.Tables(vkeLayouts)
	layouts := make([]layout.Pipeline, len(tables))
	for i, t := range tables {
		p, ordinals := &layouts[i], t.Known("PipelineLayoutDef", 2).U32s(layoutOrdinals)
		if len(ordinals) > layout.MaxSets {
			t.Failf(layoutOrdinals, "no device binds %d sets", len(ordinals))
			return nil
		}
		for _, ordinal := range ordinals {
			if uint64(ordinal) >= uint64(len(sets)) {
				t.Failf(layoutOrdinals, "there is no set layout %d among %d", ordinal, len(sets))
				return nil
			}
			p.Sets = append(p.Sets, sets[ordinal])
		}
		for ranges := wire.NewReader("", t.Vector(layoutRanges, rangeBytes), 0); ranges.Len() > 0; {
			p.Ranges = append(p.Ranges, layout.Range{Stages: ranges.U32(), Offset: ranges.U32(), Size: ranges.U32()})
		}
	}
	return layouts
}

// sharedLayouts lists each distinct set and layout once.
type sharedLayouts struct {
	sets                        [][]layout.Binding
	layouts                     []vkeLayout
	setOrdinals, layoutOrdinals map[string]uint32
}

// vkeLayout is the bytes of a layout's two vectors.
type vkeLayout struct{ sets, ranges []byte }

// share returns the ordinal of an item, and lists the item if its key is new.
func share[T any](list *[]T, ordinals map[string]uint32, key []byte, item T) uint32 {
	ordinal, seen := ordinals[string(key)]
	if !seen {
		ordinal = uint32(len(*list))
		ordinals[string(key)], *list = ordinal, append(*list, item)
	}
	return ordinal
}

func (s *sharedLayouts) add(p *layout.Pipeline) uint32 {
	var l vkeLayout
	for _, bindings := range p.Sets {
		var key []byte
		for _, b := range bindings {
			key = append(key, flat.Words(b.Number, b.Type, b.Count, b.Stages)...)
		}
		l.sets = append(l.sets, flat.Words(share(&s.sets, s.setOrdinals, key, bindings))...)
	}
	for _, span := range p.Ranges {
		l.ranges = append(l.ranges, flat.Words(span.Stages, span.Offset, span.Size)...)
	}
	key := append(append(flat.Words(uint32(len(p.Sets))), l.sets...), l.ranges...)
	return share(&s.layouts, s.layoutOrdinals, key, l)
}

func encodeVKE(w io.Writer, x *ir.Executable, slots vkeSlots) error {
	_, err := layout.Agreed(x.Entries, abiExtra, "a module asks the device for one kind of dispatch, so keep them apart")
	errs := []error{err}
	shared := sharedLayouts{setOrdinals: map[string]uint32{}, layoutOrdinals: map[string]uint32{}}
	ordinals, sets := make([]uint32, len(x.Entries)), 0
	for i := range x.Entries {
		p, err := layout.Of(&x.Entries[i])
		ordinals[i], sets, errs = shared.add(&p), sets+len(p.Sets), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	b, err := newBuilder(x, sets)
	if err != nil {
		return err
	}
	sources := iree.WriteSources(b, vkeSources, x.Sources)
	modules, moduleOrdinals := writeModules(b, x.Images)
	layouts := flat.List(b, shared.layouts, func(l vkeLayout) flat.Ref {
		var ranges flat.Ref
		if len(l.ranges) > 0 {
			ranges = b.Vector(l.ranges, rangeBytes, 4)
		}
		return b.Table(layoutOrdinals.Ref(b.Vector(l.sets, 4, 4)), layoutRanges.Ref(ranges))
	})
	next := 0
	pipelines := flat.List(b, x.Entries, func(e ir.Entry) flat.Ref {
		fields := []flat.Field{
			pipelineModule.U32(moduleOrdinals[e.Image]), pipelineName.Ref(b.String(e.Name)), pipelineLayout.U32(ordinals[next]),
			pipelineSubgroup.U32(e.Subgroup), pipelineDebug.Ref(iree.WriteExportDebug(b, &e)),
		}
		if next++; slots.abi {
			fields = append(fields, writeDispatch(b, &e)...)
		}
		return b.Table(fields...)
	})
	root := b.Table(vkePipelines.Ref(pipelines), vkeSets.Ref(writeSets(b, shared.sets)), vkeLayouts.Ref(layouts), vkeModules.Ref(modules), sources)
	return iree.Write(w, b, root, vkeIdentifier, slots.header)
}
