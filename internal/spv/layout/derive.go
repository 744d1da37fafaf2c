package layout

import (
	"errors"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// Derive turns what reflection found into resources that Vulkan takes as a layout:
// one descriptor a binding, each with a count, and push constants in whole words.
func Derive(e *ir.Entry) ([]ir.Resource, error) {
	var errs []error
	derived := make([]ir.Resource, 0, len(e.Resources))
	for _, r := range e.Resources {
		if r.Kind == ir.PushConstants {
			end := wire.Align(uint64(r.Offset)+uint64(r.Size), 4)
			r.Offset &^= 3
			if r.Size = uint32(end) - r.Offset; r.Size == 0 {
				continue
			}
		}
		for _, a := range r.Attributes {
			if a.Name == spv.BindsAs && r.Kind == ir.SampledImage {
				r.Kind = ir.ResourceKind(a.Value)
			}
		}
		if r.Descriptor && r.Count == 0 {
			errs = append(errs, diag.FileErrorf(diag.Unsupported, originOf(e), "%s of entry %q is an array without a length, and a layout needs a descriptor count; give the array a length, or write a format without layouts, such as spv", placeOf(&r), e.Name))
		}
		last := len(derived) - 1
		switch {
		case !r.Descriptor || last < 0 || !derived[last].Descriptor || placeOf(&derived[last]) != placeOf(&r):
			derived = append(derived, r)
		case serves(ir.CombinedImageSampler, r.Kind) && serves(ir.CombinedImageSampler, derived[last].Kind):
			derived[last].Kind, derived[last].Count = ir.CombinedImageSampler, max(derived[last].Count, r.Count)
		default:
			errs = append(errs, diag.FileErrorf(diag.Conflict, originOf(e), "entry %q uses %s both as a %s and as a %s, and a layout gives it one type; move one to another binding", e.Name, placeOf(&r), derived[last].Kind, r.Kind))
		}
	}
	return derived, errors.Join(errs...)
}

// serves reports whether a binding of the declared kind suits code that wants another.
func serves(declared, wanted ir.ResourceKind) bool {
	switch declared {
	case ir.CombinedImageSampler:
		return wanted == declared || wanted == ir.Sampler || wanted == ir.SampledImage
	case ir.UniformBufferDynamic, inlineBlock:
		return wanted == ir.UniformBuffer
	case spv.SampleWeightImage, spv.BlockMatchImage:
		return wanted == declared || wanted == ir.SampledImage
	case ir.StorageBufferDynamic:
		return wanted == ir.StorageBuffer
	}
	return wanted == declared || declared == mutable
}

// Gaps returns the numbers below the last binding of the buffers' set that it skips.
func (p *Pipeline) Gaps() (numbers []uint32) {
	const mostArguments = 64 // beyond that, the numbers are no positions
	bindings := p.arguments()
	if len(bindings) == 0 || slices.MaxFunc(bindings, compareNumbers).Number >= mostArguments {
		return nil
	}
	for n := range slices.MaxFunc(bindings, compareNumbers).Number {
		if !slices.ContainsFunc(bindings, func(b Binding) bool { return b.Number == n }) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// FillGaps lists a descriptor in each gap for which kindAt gives a kind and a count.
// IREE binds by position, so a gap would shift the later arguments.
func (p *Pipeline) FillGaps(kindAt func(set, binding uint32) (ir.ResourceKind, uint32)) {
	for _, n := range p.Gaps() {
		kind, count := kindAt(p.BufferSet, n)
		if number, known := typeNumber(kind); known && count > 0 {
			p.Sets[p.BufferSet] = append(p.arguments(), Binding{n, number, count, p.arguments()[0].Stages})
			slices.SortFunc(p.arguments(), compareNumbers)
		}
	}
}
