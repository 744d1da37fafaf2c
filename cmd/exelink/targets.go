package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/amdgpu"
)

func (s *session) targetsVerb() *cli.Command {
	return &cli.Command{
		Name:        "targets",
		Usage:       "list the chips that exelink knows",
		UsageText:   "exelink targets",
		Description: "Example:\n  exelink targets",
		Action: func(*cli.Context) error {
			var text []byte
			for _, p := range amdgpu.Processors() {
				text = fmt.Appendln(text, p.Name)
			}
			return s.print(text)
		},
	}
}
