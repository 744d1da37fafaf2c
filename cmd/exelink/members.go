package main

import (
	"iter"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// takeContainerKind takes over a --from that names a container. Those are always known
// by their content, so it is only checked, and does not apply to the members.
func (s *session) takeContainerKind(c *cli.Context) error {
	from := ir.Format(strings.ToLower(c.String("from")))
	if from != link.Bundle && from != link.VMFB && from != link.HostELF {
		return nil
	}
	s.container = from
	return c.Set("from", "")
}

// readInput reads one of the verb's operands.
func (s *session) readInput(path string) ([]byte, error) {
	data, err := s.read(path)
	if err == nil && s.container != "" && link.Container(data) != s.container {
		return nil, diag.FileErrorf(diag.UnknownFormat, path, "this is not a %s file; leave out --from to go by the file's content", s.container)
	}
	return data, err
}

// walk is link.Walk, except that --from makes any file that is no container an
// executable of that format.
func walk(data []byte, from ir.Format, o *link.WalkOptions) iter.Seq2[link.Member, error] {
	if from == "" || link.Container(data) != "" {
		return link.Walk(data, o)
	}
	return func(yield func(link.Member, error) bool) { yield(link.Member{Format: from, Data: data}, nil) }
}

// decodedMember is a member with its executable, which is nil for a foreign one.
type decodedMember struct {
	link.Member
	x *ir.Executable
}

// eachMember decodes the members of a file, a few at a time and side by side, and
// visits them in order. A whole library would take too much memory at once.
func eachMember(c *cli.Context, path string, data []byte, visit func(decodedMember) error) error {
	const batchSize = 8
	from := ir.Format(c.String("from"))
	var batch []decodedMember
	flush := func() error {
		err := parallel.Each(len(batch), func(i int) (err error) {
			if m := &batch[i]; m.Foreign == "" {
				m.x, err = link.Decode(m.Data, &link.DecodeOptions{Origin: displayName(path, m.Name), Format: from})
			}
			return err
		})
		for i := 0; i < len(batch) && err == nil; i++ {
			err = visit(batch[i])
		}
		batch = nil
		return err
	}
	for member, err := range walk(data, from, nil) {
		if err != nil {
			return err
		}
		if batch = append(batch, decodedMember{Member: member}); len(batch) == batchSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
