// Riffle is a terminal explorer for data lineage.
package main

import (
	"os"

	"riffle/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
