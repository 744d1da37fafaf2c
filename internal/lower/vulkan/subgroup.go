package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var subgroupRules = map[spv.Op]rule{
	spv.OpGroupNonUniformElect: scoped(func(s *step) []llvm.Value {
		return one(s.activeLanes().And(s.lanesBelow()).Is("eq", s.Const(llvm.I64, 0)))
	}),
	spv.OpGroupNonUniformAll: scoped(voteAll), spv.OpSubgroupAllKHR: voteAll,
	spv.OpGroupNonUniformAny: scoped(voteAny), spv.OpSubgroupAnyKHR: voteAny,
	spv.OpGroupNonUniformAllEqual: scoped(voteEqual), spv.OpSubgroupAllEqualKHR: voteEqual,
	spv.OpGroupNonUniformBallot: scoped(castBallot), spv.OpSubgroupBallotKHR: castBallot,

	spv.OpGroupNonUniformInverseBallot: scoped(func(s *step) []llvm.Value { return one(hasLane(s.lanes(0), s.lane())) }),
	spv.OpGroupNonUniformBallotBitExtract: scoped(func(s *step) []llvm.Value {
		return one(hasLane(s.lanes(0), s.scalar(1)))
	}),
	spv.OpGroupNonUniformBallotFindLSB: scoped(func(s *step) []llvm.Value { return one(lowestBit(s.lanes(0)).Resize(s.resultType())) }),
	spv.OpGroupNonUniformBallotFindMSB: scoped(func(s *step) []llvm.Value { return one(highestBit(s.lanes(0)).Resize(s.resultType())) }),
	spv.OpGroupNonUniformBallotBitCount: scoped(func(s *step) []llvm.Value {
		lanes := s.lanes(1)
		switch spv.GroupOperation(s.literal(0)) {
		case spv.GroupOperationInclusiveScan:
			lanes = lanes.And(s.lanesBelow().Or(s.laneBit()))
		case spv.GroupOperationExclusiveScan:
			lanes = lanes.And(s.lanesBelow())
		}
		return one(lanes.Apply("ctpop").Resize(s.resultType()))
	}),

	spv.OpGroupNonUniformBroadcastFirst: scoped(readFirst), spv.OpSubgroupFirstInvocationKHR: readFirst,
	spv.OpGroupNonUniformBroadcast: scoped(readLane), spv.OpSubgroupReadInvocationKHR: readLane,
	spv.OpGroupNonUniformShuffle:     scoped(readLane),
	spv.OpGroupNonUniformShuffleXor:  scoped(readFrom(llvm.Value.Xor)),
	spv.OpGroupNonUniformShuffleUp:   scoped(readFrom(llvm.Value.Sub)),
	spv.OpGroupNonUniformShuffleDown: scoped(readFrom(llvm.Value.Add)),
	spv.OpGroupNonUniformQuadBroadcast: scoped(readFrom(func(own, index llvm.Value) llvm.Value {
		return own.And(own.Like(^3)).Or(index)
	})),
	spv.OpGroupNonUniformQuadSwap: scoped(readFrom(func(own, direction llvm.Value) llvm.Value {
		return own.Xor(direction.Add(own.Like(1)))
	})),
	spv.OpGroupNonUniformRotateKHR: scoped(func(s *step) []llvm.Value {
		within := s.I32(uint32(s.cluster(2) - 1))
		return readFrom(func(own, delta llvm.Value) llvm.Value { return own.And(within.Not()).Or(own.Add(delta).And(within)) })(s)
	}),
}

// scoped checks the first operand, and takes it away.
func scoped(r rule) rule {
	return func(s *step) []llvm.Value {
		if scope := s.scope(0); scope != spv.ScopeSubgroup {
			s.invalid("Vulkan allows only the scope Subgroup, not %v", scope)
		}
		s.operands = s.operands[1:]
		return r(s)
	}
}

// cluster returns the size that operand i gives, or without one the subgroup's.
func (s *step) cluster(i int) int {
	if i >= len(s.operands) {
		return s.subgroup
	}
	size := s.number(s.operands[i])
	if size == 0 || size&(size-1) != 0 {
		s.invalid("the cluster size %d is not a power of two", size)
		return 1
	}
	return int(min(size, uint64(s.subgroup)))
}

// lanes returns the set in operand i, without the bits past the subgroup's size.
func (s *step) lanes(i int) llvm.Value { return join(s.vector(i, 4)[:2]).And(s.allLanes()) }

func hasLane(lanes, lane llvm.Value) llvm.Value { return lanes.Shift("lshr", lane).Resize(llvm.Bool) }

func (s *step) everywhere(condition llvm.Value) llvm.Value {
	return s.ballot(condition.Not()).Is("eq", s.Const(llvm.I64, 0))
}

func voteAll(s *step) []llvm.Value { return one(s.everywhere(s.scalar(0))) }

func voteAny(s *step) []llvm.Value { return one(s.everywhere(s.scalar(0).Not()).Not()) }

func voteEqual(s *step) []llvm.Value {
	own, first := s.components(0), readFirst(s)
	return one(s.everywhere(fold(generate(min(len(own), len(first)), func(i int) llvm.Value {
		if own[i].Type.IsFloat() {
			return own[i].Is("oeq", first[i])
		}
		return own[i].Is("eq", first[i])
	}), llvm.Value.And)))
}

func castBallot(s *step) []llvm.Value { return s.ballotVector(s.ballot(s.scalar(0))) }

// read returns the first operand as another lane has it.
func (s *step) read(lane llvm.Value) []llvm.Value {
	return each(s.components(0), func(v llvm.Value) llvm.Value { return s.shuffle(v, lane) })
}

func readFirst(s *step) []llvm.Value { return s.read(lowestBit(s.activeLanes())) }

func readLane(s *step) []llvm.Value { return s.read(s.scalar(1)) }

func readFrom(source func(own, operand llvm.Value) llvm.Value) rule {
	return func(s *step) []llvm.Value { return s.read(source(s.lane(), s.scalar(1).Resize(llvm.I32))) }
}
