// Command hotasm shows where a profile's time went, instruction by instruction.
package main

import (
	"os"

	"github.com/hotasm/hotasm/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
