// Command manuals writes hotasm's manual pages and shell completions under a directory, laid out as in /usr/share.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/hotasm/hotasm/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals DIRECTORY")
	}
	dir := func(name string) string {
		path := filepath.Join(os.Args[1], name)
		if err := os.MkdirAll(path, 0o755); err != nil {
			log.Fatal(err)
		}
		return path
	}
	root := cli.Root()
	root.DisableAutoGenTag = true
	if err := errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "hotasm", Manual: "hotasm manual"}, dir("man/man1")),
		root.GenBashCompletionFileV2(dir("bash-completion/completions")+"/hotasm", true),
		root.GenZshCompletionFile(dir("zsh/vendor-completions")+"/_hotasm"),
		root.GenFishCompletionFile(dir("fish/vendor_completions.d")+"/hotasm.fish", true),
	); err != nil {
		log.Fatal(err)
	}
}
