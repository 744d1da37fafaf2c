package main

import "github.com/urfave/cli/v2"

func (s *session) extractVerb() *cli.Command {
	return &cli.Command{Name: "extract", Flags: outputFlags()}
}
