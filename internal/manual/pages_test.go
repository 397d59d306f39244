package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/russross/blackfriday/v2"
	"github.com/spf13/cobra"

	"riffle/internal/cli"
)

// projectRoot is absolute, because the tests change their working directory.
var projectRoot, _ = filepath.Abs(filepath.Join("..", ".."))

// docPage is a Markdown file of the documentation, or a command's help text.
type docPage struct {
	name                      string
	blocks                    []codeBlock
	codeSpans, links, anchors []string
}

type codeBlock struct{ language, text string }

func readDocPages(t *testing.T) []docPage {
	t.Helper()
	pages := []docPage{readPage(t, "README.md"), readPage(t, "CHANGELOG.md")}
	requireNoError(t, fs.WalkDir(os.DirFS(projectRoot), "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, readPage(t, name))
		}
		return err
	}))
	return pages
}

func readPage(t *testing.T, name string) docPage {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(projectRoot, name))
	requireNoError(t, err)
	p := parsePage(name, strings.ReplaceAll(string(text), "\r\n", "\n"))
	if fences := len(regexp.MustCompile("(?m)^ *```").FindAll(text, -1)); fences != 2*len(p.blocks) {
		t.Errorf("%s has %d fences, but %d blocks were read", name, fences, len(p.blocks))
	}
	return p
}

func parsePage(name, text string) docPage {
	p := docPage{name: name}
	parser := blackfriday.New(blackfriday.WithExtensions(blackfriday.FencedCode | blackfriday.Tables | blackfriday.SpaceHeadings))
	parser.Parse([]byte(text)).Walk(func(node *blackfriday.Node, entering bool) blackfriday.WalkStatus {
		switch {
		case !entering:
		case node.Type == blackfriday.CodeBlock && node.IsFenced:
			p.blocks = append(p.blocks, codeBlock{string(node.Info), string(node.Literal)})
		case node.Type == blackfriday.Code:
			p.codeSpans = append(p.codeSpans, string(node.Literal))
		case node.Type == blackfriday.Link:
			p.links = append(p.links, string(node.Destination))
		case node.Type == blackfriday.Heading:
			p.anchors = append(p.anchors, formatAnchor(node))
		}
		return blackfriday.GoToNext
	})
	return p
}

// formatAnchor returns the anchor that GitHub gives a heading.
func formatAnchor(heading *blackfriday.Node) string {
	var text strings.Builder
	heading.Walk(func(node *blackfriday.Node, _ bool) blackfriday.WalkStatus {
		text.Write(node.Literal)
		return blackfriday.GoToNext
	})
	return strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(text.String()), ""), " ", "-")
}

func collectHelpPages(cmd *cobra.Command) []docPage {
	p := parsePage(cmd.CommandPath()+" --help", cmd.Long)
	if cmd.Example != "" {
		p.blocks = append(p.blocks, codeBlock{"sh", cmd.Example})
	}
	pages := []docPage{p}
	for _, child := range cmd.Commands() {
		pages = append(pages, collectHelpPages(child)...)
	}
	return pages
}

func TestLinksResolveAndEveryPageIsLinked(t *testing.T) {
	pages := append(readDocPages(t), readPage(t, "CONTRIBUTING.md"))
	linked := map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, link := range p.links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, heading, _ := strings.Cut(link, "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
				linked[target] = true
			}
			if _, err := os.Stat(filepath.Join(projectRoot, target)); err != nil {
				t.Errorf("%s links to %s: %v", p.name, link, err)
			} else if heading != "" && !slices.ContainsFunc(pages, func(q docPage) bool { return q.name == target && slices.Contains(q.anchors, heading) }) {
				t.Errorf("%s links to %s, which is not a heading", p.name, link)
			}
		}
	}
	for _, p := range pages {
		if !linked[p.name] {
			t.Errorf("no page links to %s", p.name)
		}
	}
}

// In prose a command line has placeholders, so only its command and flags can be checked.
func TestInlineCodeNamesExistingCommandsAndFlags(t *testing.T) {
	flagPattern, wordPattern := regexp.MustCompile(`--([a-z][a-z-]*)`), regexp.MustCompile(`^[a-z]+$`)
	for _, p := range append(readDocPages(t), collectHelpPages(cli.BuildCommandTree())...) {
		for _, span := range p.codeSpans {
			line, isCommand := strings.CutPrefix(span, "riffle ")
			if !isCommand {
				continue
			}
			cmd, rest := findCommand(strings.Fields(line))
			if cmd.HasSubCommands() && len(rest) > 0 && wordPattern.MatchString(rest[0]) {
				t.Errorf("%s: `%s` is not a command", p.name, span)
			}
			for _, flag := range flagPattern.FindAllStringSubmatch(line, -1) {
				if cmd.Flag(flag[1]) == nil {
					t.Errorf("%s: `%s` has no %s", p.name, span, flag[0])
				}
			}
		}
	}
}

// findCommand returns the command that args select, and the remaining arguments.
func findCommand(args []string) (*cobra.Command, []string) {
	tree := cli.BuildCommandTree()
	tree.InitDefaultCompletionCmd()
	tree.InitDefaultVersionFlag()
	cmd, rest, _ := tree.Find(args) // fails only for a root that takes no arguments
	cmd.InitDefaultHelpFlag()
	return cmd, rest
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
