// Command cuaplan runs plans that evaluate Claude's computer use on Amazon Bedrock, and checks their records.
package main

import (
	"os"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

func main() { os.Exit(cli.Main(stages.Builtin())) }
