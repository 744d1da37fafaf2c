package main

import "github.com/urfave/cli/v2"

func (s *session) replaceVerb() *cli.Command {
	return &cli.Command{Name: "replace", Flags: outputFlags()}
}
