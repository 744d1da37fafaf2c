package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

type builtIn func(*compiler) []llvm.Value

func perAxis(f func(c *compiler, axis int) llvm.Value) builtIn {
	return func(c *compiler) []llvm.Value {
		return generate(3, func(axis int) llvm.Value { return f(c, axis) })
	}
}

func single(f func(*compiler) llvm.Value) builtIn {
	return func(c *compiler) []llvm.Value { return one(f(c)) }
}

var builtIns = map[spv.BuiltIn]builtIn{
	spv.BuiltInLocalInvocationId: perAxis((*compiler).localID),
	spv.BuiltInWorkgroupId:       perAxis((*compiler).groupID),
	spv.BuiltInWorkgroupSize:     perAxis((*compiler).groupSize),
	spv.BuiltInNumWorkgroups:     perAxis((*compiler).groupCount),
	spv.BuiltInGlobalInvocationId: perAxis(func(c *compiler, axis int) llvm.Value {
		return c.groupID(axis).Mul(c.groupSize(axis)).Add(c.localID(axis))
	}),
	spv.BuiltInLocalInvocationIndex: single((*compiler).localIndex),
	spv.BuiltInDeviceIndex:          single(func(c *compiler) llvm.Value { return c.I32(0) }),
}

// The chip fills wavefronts in the order of the local index.
var subgroupBuiltIns = map[spv.BuiltIn]builtIn{
	spv.BuiltInSubgroupSize:              single((*compiler).subgroupSize),
	spv.BuiltInSubgroupLocalInvocationId: single((*compiler).lane),
	spv.BuiltInSubgroupId:                single(func(c *compiler) llvm.Value { return c.localIndex().Op("udiv", c.subgroupSize()) }),
	spv.BuiltInNumSubgroups: single(func(c *compiler) llvm.Value {
		return c.I32((c.invocations()-1)/uint32(c.subgroup) + 1)
	}),
	spv.BuiltInSubgroupEqMask: laneMask(func(own, _ llvm.Value) llvm.Value { return own }),
	spv.BuiltInSubgroupLtMask: laneMask(func(_, below llvm.Value) llvm.Value { return below }),
	spv.BuiltInSubgroupLeMask: laneMask(llvm.Value.Or),
	spv.BuiltInSubgroupGeMask: laneMask(func(_, below llvm.Value) llvm.Value { return below.Not() }),
	spv.BuiltInSubgroupGtMask: laneMask(func(own, below llvm.Value) llvm.Value { return own.Or(below).Not() }),
}

func laneMask(f func(own, below llvm.Value) llvm.Value) builtIn {
	return func(c *compiler) []llvm.Value {
		return c.ballotVector(f(c.laneBit(), c.lanesBelow()).And(c.allLanes()))
	}
}

func (c *compiler) builtIn(variable spv.ID, s *shape) []llvm.Value {
	number, _ := c.module.Decoration(variable, spv.DecorationBuiltIn)
	compute := builtIns[spv.BuiltIn(number)]
	if compute == nil {
		compute = subgroupBuiltIns[spv.BuiltIn(number)]
	}
	if !s.scalar.IsInt() {
		c.invalid("the built-in %v is not of an integer type", spv.BuiltIn(number))
		return nil
	}
	return each(compute(c), func(v llvm.Value) llvm.Value { return v.Resize(s.scalar) })
}

func (c *compiler) localID(axis int) llvm.Value {
	if c.workgroup[axis] == 1 {
		return c.I32(0)
	}
	return c.Call(llvm.I32, "amdgcn.workitem.id."+"xyz"[axis:axis+1])
}

func (c *compiler) groupID(axis int) llvm.Value {
	return c.Call(llvm.I32, "amdgcn.workgroup.id."+"xyz"[axis:axis+1])
}

func (c *compiler) groupSize(axis int) llvm.Value { return c.I32(c.workgroup[axis]) }

// groupCount reads a hidden argument. Before version 5 there is none, and the
// dispatch packet has the number of invocations instead.
func (c *compiler) groupCount(axis int) llvm.Value {
	const gridSizeAt = 12
	fixed := llvm.Access{Invariant: true}
	if c.chip.Version >= 5 {
		return c.Call(llvm.Constant, "amdgcn.implicitarg.ptr").Plus(4*uint64(axis)).Load(llvm.I32, fixed)
	}
	return c.Call(llvm.Constant, "amdgcn.dispatch.ptr").Plus(gridSizeAt+4*uint64(axis)).Load(llvm.I32, fixed).Op("udiv", c.groupSize(axis))
}

func (c *compiler) localIndex() llvm.Value {
	return c.localID(2).Mul(c.groupSize(1)).Add(c.localID(1)).Mul(c.groupSize(0)).Add(c.localID(0))
}
