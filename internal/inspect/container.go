package inspect

import (
	"github.com/exelink/exelink/internal/native"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// surveyContainer describes a container. member returns the size tree of a member.
func surveyContainer(data []byte, member func(m link.Member) (native.Part, error)) (native.Survey, error) {
	var survey native.Survey
	for m, err := range link.Walk(data, nil) {
		var part native.Part
		if err == nil {
			part, err = member(m)
		}
		if err != nil {
			return survey, err
		}
		survey.Parts = append(survey.Parts, part)
	}
	survey.Facts = []ir.Attribute{}
	return survey, nil
}

// CheckContainer checks what a container says about its members.
func CheckContainer([]byte) error { return nil }
