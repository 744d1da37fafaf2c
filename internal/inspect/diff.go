package inspect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/native"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// Side is one of the two files of a diff.
type Side struct {
	Data        []byte
	Members     []link.Member
	Executables []*ir.Executable // one for each member; nil if it is foreign
}

// Diff compares two files, either of which may be a container. Members are paired
// by name, or with each other if each file has just one.
func Diff(a, b Side, report func(member string, c link.Change)) error {
	inB, paired := map[string]int{}, make([]bool, len(b.Members))
	for j, m := range b.Members {
		inB[m.Name] = j
	}
	if len(a.Members) == 1 && len(b.Members) == 1 {
		inB[a.Members[0].Name] = 0
	}
	for i, m := range a.Members {
		j, found := inB[m.Name]
		if found {
			paired[j] = true
		}
		switch {
		case !found:
			report(m.Name, link.Change{Path: "executable", Old: showMember(m), Class: ir.Behaviour})
		case a.Executables[i] != nil && b.Executables[j] != nil:
			changes, err := link.Diff(a.Executables[i], b.Executables[j])
			if err != nil {
				return err
			}
			for _, c := range changes {
				report(m.Name, c)
			}
		case showMember(m) != showMember(b.Members[j]):
			report(m.Name, link.Change{Path: "executable", Old: showMember(m), New: showMember(b.Members[j]), Class: ir.Behaviour})
		}
	}
	for j, m := range b.Members {
		if !paired[j] {
			report(m.Name, link.Change{Path: "executable", New: showMember(m), Class: ir.Behaviour})
		}
	}
	return diffContainers(a.Data, b.Data, report)
}

func showMember(m link.Member) string {
	sum := sha256.Sum256(m.Data)
	return fmt.Sprintf("%s of %d bytes, sha256 %x", cmp.Or(m.Foreign, string(m.Format)), len(m.Data), sum[:8])
}

func diffContainers(a, b []byte, report func(member string, c link.Change)) error {
	if link.Container(a) == "" || link.Container(b) == "" {
		return nil
	}
	skip := func(link.Member) (native.Part, error) { return native.Part{}, nil }
	surveyA, errA := surveyContainer(a, skip)
	surveyB, errB := surveyContainer(b, skip)
	if !slices.Equal(surveyA.Debug, surveyB.Debug) {
		report("", link.Change{Path: "debug data", Old: strings.Join(surveyA.Debug, ", "), New: strings.Join(surveyB.Debug, ", "), Class: ir.Descriptive, Debug: true})
	}
	return cmp.Or(errA, errB)
}
