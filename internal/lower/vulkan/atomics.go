package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var atomicRules = map[spv.Op]rule{
	spv.OpAtomicExchange: update("xchg"), spv.OpAtomicIAdd: update("add"), spv.OpAtomicISub: update("sub"),
	spv.OpAtomicSMin: update("min"), spv.OpAtomicUMin: update("umin"), spv.OpAtomicSMax: update("max"), spv.OpAtomicUMax: update("umax"),
	spv.OpAtomicAnd: update("and"), spv.OpAtomicOr: update("or"), spv.OpAtomicXor: update("xor"),
	spv.OpAtomicFAddEXT: update("fadd"), spv.OpAtomicFMinEXT: update("fmin"), spv.OpAtomicFMaxEXT: update("fmax"),
	spv.OpAtomicIIncrement: byOne("add"), spv.OpAtomicIDecrement: byOne("sub"),

	spv.OpAtomicLoad: func(s *step) []llvm.Value {
		return one(s.scalar(0).Load(s.resultType(), llvm.Access{Atomic: s.atomic(acquires)}))
	},
	spv.OpAtomicStore: func(s *step) []llvm.Value {
		s.scalar(0).Store(s.scalar(3), llvm.Access{Atomic: s.atomic(releases)})
		return nil
	},
	spv.OpAtomicCompareExchange: func(s *step) []llvm.Value {
		return one(s.scalar(0).Exchange(s.scalar(5), s.scalar(4), s.atomic(acquires|releases), orderings[s.semantics(3)&acquires]))
	},

	spv.OpMemoryBarrier: func(s *step) []llvm.Value {
		if order := s.semantics(1); order != 0 {
			s.fence(s.scope(0), order)
		}
		return nil
	},
	spv.OpControlBarrier: func(s *step) []llvm.Value {
		// Even without semantics a barrier must keep accesses on their side of it,
		// as shaders from older compilers expect.
		execution, memory := s.scope(0), s.scope(1)
		if s.semantics(2) == 0 || memory >= execution && memory != spv.ScopeQueueFamily {
			memory = execution
		}
		s.barrier(execution, memory)
		return nil
	},
}

var scopes = map[spv.Scope]string{
	spv.ScopeCrossDevice: "",
	spv.ScopeDevice:      `syncscope("agent") `,
	spv.ScopeQueueFamily: `syncscope("agent") `,
	spv.ScopeWorkgroup:   `syncscope("workgroup") `,
	spv.ScopeSubgroup:    `syncscope("wavefront") `,
	spv.ScopeInvocation:  `syncscope("singlethread") `,
}

// ordering is all that is left of memory semantics: Vulkan treats sequential
// consistency as acquire and release.
type ordering int

const (
	acquires ordering = 1 << iota
	releases
)

var orderings = [...]string{0: "monotonic", acquires: "acquire", releases: "release", acquires | releases: "acq_rel"}

func (s *step) scope(i int) spv.Scope { return spv.Scope(s.number(s.literal(i))) }

func (s *step) semantics(i int) (order ordering) {
	const both = spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsSequentiallyConsistent
	mask := spv.MemorySemantics(s.number(s.literal(i)))
	if mask&(spv.MemorySemanticsAcquire|both) != 0 {
		order |= acquires
	}
	if mask&(spv.MemorySemanticsRelease|both) != 0 {
		order |= releases
	}
	return order
}

// atomic returns the scope and ordering of an instruction that allows the given orderings.
func (s *step) atomic(allowed ordering) string {
	return scopes[s.scope(1)] + orderings[s.semantics(2)&allowed]
}

func update(operation string) rule {
	return func(s *step) []llvm.Value {
		return one(s.scalar(0).Update(operation, s.scalar(3), s.atomic(acquires|releases)))
	}
}

func byOne(operation string) rule {
	return func(s *step) []llvm.Value {
		return one(s.scalar(0).Update(operation, s.Const(s.resultType(), 1), s.atomic(acquires|releases)))
	}
}

func (c *compiler) fence(scope spv.Scope, order ordering) {
	c.Do("fence %s%s", scopes[scope], orderings[order])
}

func (c *compiler) barrier(execution, memory spv.Scope) {
	c.fence(memory, releases)
	switch execution {
	case spv.ScopeWorkgroup:
		c.Call(llvm.Void, "amdgcn.s.barrier")
	case spv.ScopeSubgroup:
		c.Call(llvm.Void, "amdgcn.wave.barrier")
	default:
		c.invalid("a compute shader has no barrier for the scope %v", execution)
	}
	c.fence(memory, acquires)
}
