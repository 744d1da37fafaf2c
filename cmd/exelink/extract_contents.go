package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/exelink/exelink/internal/inspect"
	"github.com/exelink/exelink/ir"
)

func (e *extraction) takeImages(name string, x *ir.Executable) error {
	for i, image := range x.Images {
		code, err := legacyCode(image)
		for _, item := range code {
			e.add(name+item.Name, item.Data)
		}
		if err != nil || len(code) > 0 {
			return err // a BIF has one image
		}
		extension := cmp.Or(map[ir.Kind]string{ir.HSACO: ".hsaco", ir.SPIRV: ".spv", ir.Opaque: ".bundle"}[image.Kind], ".bin")
		if len(x.Images) > 1 {
			extension = fmt.Sprintf(".%d%s", i, extension)
		}
		e.add(name+extension, image.Data)
	}
	return nil
}

// takeSources puts each member's sources in a folder of their own, since two can have
// one path with different contents.
func (e *extraction) takeSources(folder string, x *ir.Executable) error {
	sources, err := inspect.Sources(x)
	for _, source := range sources {
		e.add(folder+"/"+source.Path, source.Content)
	}
	takeExtras := func(folder string, extras []ir.Extra) {
		for _, extra := range extras {
			if extra.Debug == ir.DebugSource && extra.Data != nil {
				e.add(folder+"/"+strings.ReplaceAll(strings.TrimPrefix(extra.Name, "."), " ", "_"), extra.Data)
			}
		}
	}
	takeExtras(folder, x.Extras)
	for i := range x.Entries {
		takeExtras(folder+"/"+x.Entries[i].Name, x.Entries[i].Extras)
	}
	return err
}
