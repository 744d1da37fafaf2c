package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/internal/wire"
)

// Every subgroup operation is built from ballot and shuffle. A subgroup that is
// narrower than the wavefront is an aligned run of its lanes, and both number
// lanes from the start of that run. A set of lanes is a 64-bit mask.

func (c *compiler) subgroupSize() llvm.Value { return c.I32(uint32(c.subgroup)) }

func (c *compiler) lane() llvm.Value { return c.localIndex().And(c.I32(uint32(c.subgroup - 1))) }

// firstLane returns where the subgroup starts in its wavefront.
func (c *compiler) firstLane() llvm.Value {
	return c.localIndex().And(c.I32(uint32(c.wave - c.subgroup)))
}

func (c *compiler) allLanes() llvm.Value { return c.Const(llvm.I64, 1<<c.subgroup-1) }

func (c *compiler) laneBit() llvm.Value { return c.Const(llvm.I64, 1).Shift("shl", c.lane()) }

func (c *compiler) lanesBelow() llvm.Value { return c.laneBit().Sub(c.Const(llvm.I64, 1)) }

// ballot returns the active lanes for which a condition holds.
func (c *compiler) ballot(condition llvm.Value) llvm.Value {
	mask := llvm.Int(c.wave)
	return c.Call(mask, "amdgcn.ballot."+string(mask), condition.Bitcast(llvm.Bool)).Resize(llvm.I64).Shift("lshr", c.firstLane()).And(c.allLanes())
}

func (c *compiler) activeLanes() llvm.Value { return c.ballot(c.Const(llvm.Bool, 1)) }

// ballotVector returns a set of lanes as SPIR-V holds it.
func (c *compiler) ballotVector(lanes llvm.Value) []llvm.Value {
	return append(split(lanes, 32), c.I32(0), c.I32(0))
}

// shuffle returns the value that v has in another lane.
func (c *compiler) shuffle(v, lane llvm.Value) llvm.Value {
	lane = lane.Resize(llvm.I32).And(c.I32(uint32(c.subgroup - 1)))
	words := each(split(v.Pattern(), 32), func(word llvm.Value) llvm.Value { return c.shuffleWord(word, lane) })
	return join(words).Resize(llvm.Int(v.Type.Bits())).Bitcast(v.Type)
}

func (c *compiler) shuffleWord(word, lane llvm.Value) llvm.Value {
	// ds_bpermute came with gfx8, and from gfx10 on it reaches only 32 lanes.
	if c.chip.Generation >= 8 && (c.chip.Generation < 10 || c.wave == 32) {
		return c.Call(llvm.I32, "amdgcn.ds.bpermute", c.firstLane().Or(lane).Mul(c.I32(4)), word)
	}
	if c.exchange.Type == "" {
		c.exchange = c.share(4*wire.Align(uint64(c.invocations()), uint64(c.subgroup)), 4)
	}
	own, volatile := c.localIndex(), llvm.Access{Volatile: true}
	c.exchange.Offset(own.Mul(c.I32(4))).Store(word, volatile)
	c.barrier(spv.ScopeSubgroup, spv.ScopeSubgroup)
	word = c.exchange.Offset(own.Sub(c.lane()).Add(lane).Mul(c.I32(4))).Load(llvm.I32, volatile)
	c.barrier(spv.ScopeSubgroup, spv.ScopeSubgroup)
	return word
}
