package inspect

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/container/vmfb"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// containerDigest names and hashes what bears on a container's behaviour besides its
// members: host code and weights. It leaves out the names that a rename changes.
func containerDigest(data []byte) ([]ir.Attribute, error) {
	switch link.Container(data) {
	case link.VMFB:
		return moduleDigest(data)
	case link.HostELF:
		bundles, err := bundlesOf(data, bundle.NewBudget(len(data)))
		var pieces [][]byte
		var at uint64
		for _, b := range bundles {
			pieces, at = append(pieces, data[at:b.Offset]), b.Offset+b.Room
		}
		return []ir.Attribute{digest("host code", append(pieces, data[at:])...)}, err
	}
	return nil, nil
}

func digest(name string, pieces ...[]byte) ir.Attribute {
	hash, size := sha256.New(), 0
	for _, piece := range pieces {
		hash.Write(piece)
		size += len(piece)
	}
	return ir.Attribute{Name: name, Value: fmt.Sprintf("%d bytes, sha256 %x", size, hash.Sum(nil)[:8])}
}

func moduleDigest(data []byte) ([]ir.Attribute, error) {
	m, err := vmfb.Parse(data)
	if err != nil {
		return nil, err
	}
	var members []sizedMember
	kernels := map[string]bool{}
	for member, err := range link.Walk(data, nil) {
		x := new(ir.Executable)
		if err == nil && member.Foreign == "" {
			x, err = link.Decode(member.Data, &link.DecodeOptions{NamesOnly: true})
		}
		if err != nil {
			return nil, err
		}
		members = append(members, sizedMember{Member: member})
		for i := range x.Entries {
			kernels[x.Entries[i].Name] = true
		}
	}
	digests := []ir.Attribute{digest("host code", m.Bytecode()), digest("host imports", fmt.Append(nil, m.Host))}
	for i, s := range otherSegments(m, members) {
		const longestName = 1 << 16
		if len(s.Data) > longestName || !kernels[strings.TrimSuffix(string(s.Data), ".kd")] {
			digests = append(digests, digest(fmt.Sprintf("weights or string %d", i), s.Data))
		}
	}
	return digests, nil
}
