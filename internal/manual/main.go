// Manual generates documentation from the command tree. It is a separate program so that riffle does not link a Markdown renderer.
//
//	go run ./internal/manual DIRECTORY        writes the man pages and shell completions of a release
//	go run ./internal/manual -commands FILE   writes the command reference
//
// Its tests run the examples in the documentation and the help, and check their links.
package main

//go:generate go run . -commands ../../docs/reference/commands.md
//go:generate go test ../../tui -run KeyReference|ReadmeFrame -update

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"riffle/internal/cli"
)

func main() {
	log.SetFlags(0)
	commandsPath := flag.String("commands", "", "write the command reference to this `file`")
	flag.Parse()
	var err error
	switch {
	case *commandsPath != "" && flag.NArg() == 0:
		err = os.WriteFile(*commandsPath, []byte(formatCommandsPage()), 0o666)
	case *commandsPath == "" && flag.NArg() == 1:
		err = writeManual(flag.Arg(0))
	default:
		err = errors.New("usage: go run ./internal/manual DIRECTORY | -commands FILE")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func writeManual(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.RemoveAll(man), os.MkdirAll(man, 0o777), os.MkdirAll(completions, 0o777)); err != nil {
		return err
	}
	root := cli.BuildCommandTree()
	root.DisableAutoGenTag = true
	err := errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "riffle.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_riffle")),
		root.GenFishCompletionFile(filepath.Join(completions, "riffle.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "riffle.ps1")),
	)
	escapeHelp(root)
	return errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "riffle", Manual: "riffle manual"}, man))
}

var markdownEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "#", `\#`)

// escapeHelp escapes the help text of cmd and its subcommands, because cobra's man page generator parses it as Markdown.
func escapeHelp(cmd *cobra.Command) {
	cmd.Long = formatHelpText(cmd.Long, "", markdownEscaper.Replace)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Usage = markdownEscaper.Replace(strings.ReplaceAll(flag.Usage, "`", ""))
	})
	for _, child := range cmd.Commands() {
		escapeHelp(child)
	}
}

// formatHelpText converts help text to Markdown. A paragraph with indented lines becomes a code block in blockLanguage, and any
// other paragraph is passed through escape.
func formatHelpText(text, blockLanguage string, escape func(string) string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		if strings.HasPrefix(paragraph, " ") || strings.Contains(paragraph, "\n ") {
			paragraphs[i] = "```" + blockLanguage + "\n" + paragraph + "\n```"
		} else {
			paragraphs[i] = escape(paragraph)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}
