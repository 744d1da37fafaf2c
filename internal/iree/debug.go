package iree

import (
	"cmp"
	"slices"

	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/ir"
)

var (
	locationFile  = flat.Slot{Index: 0, Name: "filename"}
	locationLine  = flat.Slot{Index: 1, Name: "line"}
	stageName     = flat.Slot{Index: 0, Name: "stage"}
	stageLocation = flat.Slot{Index: 1, Name: "location"}
	stageList     = flat.Slot{Index: 0, Name: "locations"}
	sourcePath    = flat.Slot{Index: 0, Name: "path"}
	sourceContent = flat.Slot{Index: 1, Name: "content"}
	exportName    = flat.Slot{Index: 0, Name: "name"}
	exportPlace   = flat.Slot{Index: 1, Name: "location"}
	exportStages  = flat.Slot{Index: 2, Name: "stage_locations"}
)

// DebugName is the extra that holds an export's name for profilers, if that
// differs from the entry's name.
const DebugName = "debug name"

func appendLocation(to []ir.Location, stage string, t flat.Table) []ir.Location {
	t.Known("FileLineLocDef", 2)
	l := ir.Location{Stage: stage, File: t.String(locationFile), Line: int32(t.U32(locationLine))}
	if l.File == "" {
		return to // a filler in a vector that runs parallel to the entries
	}
	return append(to, l)
}

func appendStages(to []ir.Location, stages []flat.Table) []ir.Location {
	for _, s := range stages {
		to = appendLocation(to, s.Known("StageLocationDef", 2).String(stageName), s.Table(stageLocation))
	}
	return to
}

func writeLocation(b *flat.Builder, l ir.Location) flat.Ref {
	return b.Table(locationFile.Ref(b.String(l.File)), locationLine.U32(uint32(l.Line)))
}

func writeStages(b *flat.Builder, stages []ir.Location) flat.Ref {
	return flat.List(b, stages, func(l ir.Location) flat.Ref {
		return b.Table(stageName.Ref(b.String(l.Stage)), stageLocation.Ref(writeLocation(b, l)))
	})
}

// split returns an entry's main location, and its stage locations in the order
// that the schemas ask for.
func split(e *ir.Entry) (main ir.Location, stages []ir.Location) {
	for _, l := range e.Locations {
		if l.Stage != "" {
			stages = append(stages, l)
		} else if main.File == "" {
			main = l
		}
	}
	slices.SortStableFunc(stages, func(a, b ir.Location) int { return cmp.Compare(a.Stage, b.Stage) })
	return main, stages
}

// ReadLocations reads the two vectors that run parallel to the entries in ROCM
// and SPVE. Loaders accept any length, so this does too.
func ReadLocations(root flat.Table, mains, stages flat.Slot, entries []ir.Entry) {
	for i, t := range root.Tables(mains) {
		if i < len(entries) {
			entries[i].Locations = appendLocation(entries[i].Locations, "", t)
		}
	}
	for i, t := range root.Tables(stages) {
		if i < len(entries) {
			entries[i].Locations = appendStages(entries[i].Locations, t.Known("StageLocationsDef", 1).Tables(stageList))
		}
	}
}

// WriteLocations is the reverse of ReadLocations. Tracing builds of IREE index
// both vectors by ordinal without a check, so each is either full or left out.
func WriteLocations(b *flat.Builder, mains, stages flat.Slot, entries []ir.Entry) (mainField, stageField flat.Field) {
	var anyMain, anyStage bool
	allMains, allStages := make([]ir.Location, len(entries)), make([][]ir.Location, len(entries))
	for i := range entries {
		allMains[i], allStages[i] = split(&entries[i])
		anyMain = anyMain || allMains[i].File != ""
		anyStage = anyStage || len(allStages[i]) > 0
	}
	var mainRef, stageRef flat.Ref
	if anyMain && mains.Index >= 0 {
		mainRef = flat.List(b, allMains, func(l ir.Location) flat.Ref { return writeLocation(b, l) })
	}
	if anyStage && stages.Index >= 0 {
		stageRef = flat.List(b, allStages, func(ls []ir.Location) flat.Ref { return b.Table(stageList.Ref(writeStages(b, ls))) })
	}
	return mains.Ref(mainRef), stages.Ref(stageRef)
}

// ReadExportDebug reads the debug table of an export in HIP1, AMD1 and VKE1.
// e.Name must be set.
func ReadExportDebug(t flat.Table, e *ir.Entry) {
	t.Known("ExportDef debug info", 3)
	e.Locations = appendStages(appendLocation(nil, "", t.Table(exportPlace)), t.Tables(exportStages))
	if name := t.Text(exportName); len(name) > 0 && string(name) != e.Name {
		e.Extras = append(e.Extras, ir.Extra{Name: DebugName, Class: ir.Descriptive, Debug: ir.DebugInfo, Data: name})
	}
}

// WriteExportDebug is the reverse of ReadExportDebug. Loaders refuse an empty
// file name, so what is missing is left out.
func WriteExportDebug(b *flat.Builder, e *ir.Entry) flat.Ref {
	main, stages := split(e)
	name := string(FindExtra(e.Extras, DebugName))
	if name == "" && len(e.Locations) == 0 {
		return 0
	}
	var mainRef, stageRef flat.Ref
	if main.File != "" {
		mainRef = writeLocation(b, main)
	}
	if len(stages) > 0 {
		stageRef = writeStages(b, stages)
	}
	return b.Table(exportName.Ref(b.String(cmp.Or(name, e.Name))), exportPlace.Ref(mainRef), exportStages.Ref(stageRef))
}

// ReadSources reads a vector of embedded source files.
func ReadSources(root flat.Table, slot flat.Slot) []ir.Source {
	var sources []ir.Source
	for _, t := range root.Tables(slot) {
		t.Known("SourceFileDef", 2)
		sources = append(sources, ir.Source{Path: t.String(sourcePath), Content: t.Vector(sourceContent, 1)})
	}
	return sources
}

// WriteSources is the reverse of ReadSources. The schemas want them sorted by path.
func WriteSources(b *flat.Builder, slot flat.Slot, sources []ir.Source) flat.Field {
	if len(sources) == 0 || slot.Index < 0 {
		return slot.Ref(0)
	}
	sorted := slices.SortedStableFunc(slices.Values(sources), func(a, b ir.Source) int { return cmp.Compare(a.Path, b.Path) })
	return slot.Ref(flat.List(b, sorted, func(s ir.Source) flat.Ref {
		return b.Table(sourcePath.Ref(b.String(s.Path)), sourceContent.Ref(b.Vector(s.Content, 1, 4)))
	}))
}
