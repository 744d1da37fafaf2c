package catalog

import (
	"slices"

	"github.com/exelink/exelink/ir"
)

// Method is how one kind of image becomes another.
type Method string

// The methods.
const (
	Copied   Method = "copied"   // the same image in another wrapper
	Compiled Method = "compiled" // by LLVM's tools, for a given chip
	Upgraded Method = "upgraded" // the same machine code in a new code object
	Refused  Method = "refused"
)

// Route says how an image reaches a format.
type Route struct {
	Method Method
	Reason string // why it is refused, with the remedy
}

// RouteBetween returns the route from one kind of image to another.
func RouteBetween(from, to ir.Kind) Route {
	switch {
	case from == to:
		return Route{Method: Copied}
	case from == ir.SPIRV && to == ir.HSACO:
		return Route{Method: Compiled}
	case from == ir.HSAILCO && to == ir.HSACO:
		return Route{Method: Upgraded}
	case from == ir.Opaque || to == ir.Opaque:
		return Route{Refused, "SPIR-V that the HIP runtime compiles fits only in a HIP1 file of its own; compile the program for a chip instead"}
	case to != ir.HSACO && to != ir.SPIRV:
		return bifRoute(from, to)
	case from == ir.CPU:
		return Route{Refused, "x86 code does not run on a GPU; compile the source again"}
	case to == ir.SPIRV:
		return Route{Refused, "machine code cannot be turned back into SPIR-V; compile the source for Vulkan or OpenCL"}
	case from == ir.AMDIL:
		return Route{Refused, "AMDIL kernels expect constant buffers and UAV tables, which a code object's launcher does not supply; compile the source again"}
	}
	return Route{Refused, "BIF 3.0 kernels start with an undocumented stub and reach their data in an unknown way; compile the source again"}
}

// RouteFrom returns the route of one image into this format.
func (r *Row) RouteFrom(kind ir.Kind) Route {
	route := RouteBetween(kind, r.KindFor(kind))
	if route.Method == Upgraded && r.Format.Name() == "amd1" {
		return Route{Refused, "BIF kernels read their arguments after 48 hidden bytes, and IREE's HSA driver packs them from offset 0; write hip1, rocm or hsaco instead"}
	}
	return route
}

// KindFor returns the one kind that images of the given kinds take in this format.
func (r *Row) KindFor(kinds ...ir.Kind) ir.Kind {
	if r.Holds(ir.HSACO) && slices.Contains(kinds, ir.HSACO) {
		return ir.HSACO // the only kind that others can become
	}
	for _, kind := range kinds {
		if r.Holds(kind) {
			return kind
		}
	}
	return r.Kinds[0]
}
