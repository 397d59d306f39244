package main

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"riffle/importer/format/jobfile"
	"riffle/importer/sql/lineage"
	"riffle/internal/cli"
	"riffle/internal/config"
	"riffle/themes"
)

// TestDocumentationExamplesRun runs each page's code blocks in order, in a new home directory. A block's language selects the check:
//
//	sh         is run. Each riffle must exit with 0, or as a comment on its line says: "exits with 3"
//	console    the same after each "$ ", on a terminal, and it must print the lines that follow
//	crontab    each line's command is run
//	toml       loads as a job, a theme or a configuration
//	json, csv  is imported, with nothing skipped
//	sql        parses
//	ini, conf  belongs to another program; a riffle command in it is checked
//	text       is a diagram, or the content of a file
//
// A block whose first line is "# NAME.EXT" is first saved under that name, for the page's commands to use.
func TestDocumentationExamplesRun(t *testing.T) {
	template := createHomeTemplate(t)
	for _, p := range append(readDocPages(t), collectHelpPages(cli.BuildCommandTree())...) {
		if len(p.blocks) == 0 || p.name == commandsPagePath { // that page repeats the examples of the help pages
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			r := newExampleRunner(t, template)
			for _, b := range p.blocks {
				if name := regexp.MustCompile(`^# (\w+\.\w+)\n`).FindStringSubmatch(b.text); name != nil {
					requireNoError(t, os.WriteFile(name[1], []byte(b.text), 0o600))
				}
			}
			for _, b := range p.blocks {
				r.runBlock(b)
			}
		})
	}
}

func (r *exampleRunner) runBlock(b codeBlock) {
	switch b.language {
	case "sh":
		r.runScript(b.text)
	case "console":
		r.checkTranscript(b.text)
	case "crontab":
		for _, line := range regexp.MustCompile(`(?m)^(?:[\d*,/-]+ +){5}(?:riffle  )?(.+)`).FindAllStringSubmatch(b.text, -1) {
			r.runScript(line[1])
		}
	case "ini", "conf":
		for _, line := range regexp.MustCompile(`(?m)^ExecStart=((?:.*\\\n)*.*)`).FindAllStringSubmatch(b.text, -1) {
			r.runScript(line[1])
		}
	case "toml":
		if err := loadTOML(b.text, r.getenv); err != nil {
			r.t.Errorf("%v, in\n%s", err, b.text)
		}
	case "json", "csv":
		r.checkImport("example."+b.language, b.text)
	case "sql":
		script := lineage.Parse(b.text, lineage.Options{})
		if len(script.Sources) == 0 || slices.ContainsFunc(script.Issues, func(i lineage.Issue) bool { return i.Kind == lineage.SyntaxError }) {
			r.t.Errorf("%+v, in\n%s", script.Issues, b.text)
		}
	case "text":
		if regexp.MustCompile(`(?m)^(\$ )?riffle [a-z-]`).MatchString(b.text) {
			r.t.Errorf("a command must be in a block that is run:\n%s", b.text)
		}
	default:
		r.t.Errorf("nothing tests a block of the language %q:\n%s", b.language, b.text)
	}
}

func (r *exampleRunner) checkTranscript(transcript string) {
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		line, expected, _ := strings.Cut(step, "\n")
		if got := r.runScript(line); normalizeOutput(got) != normalizeOutput(expected) {
			r.t.Errorf("$ %s\nprints\n%s\nand not\n%s", line, got, expected)
		}
	}
}

// normalizeOutput removes formatting that a page may change: the indentation of JSON, and trailing spaces.
func normalizeOutput(output string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(output)) == nil {
		return compact.String()
	}
	return strings.TrimSpace(regexp.MustCompile(`(?m) +$`).ReplaceAllString(output, ""))
}

func loadTOML(text string, getenv func(string) string) error {
	const file = "example.toml"
	err := os.WriteFile(file, []byte(text), 0o600)
	defer os.Remove(file) // otherwise a job would have the same name as the copy that the page saves
	switch {
	case err != nil:
	case jobfile.HasJobKeys([]byte(text)):
		_, err = jobfile.ParseJob(file, []byte(text))
	case strings.Contains(text, "[roles]"):
		_, err = themes.Loader{}.Load(file)
	default:
		_, err = config.Load(file, getenv)
	}
	return err
}

func (r *exampleRunner) checkImport(file, text string) {
	requireNoError(r.t, os.WriteFile(file, []byte(text), 0o600))
	var result struct{ Skipped int }
	output := r.runScript("riffle import --dry-run --json --source example " + file)
	if err := json.Unmarshal([]byte(output), &result); err != nil || result.Skipped > 0 {
		r.t.Errorf("importing\n%s\ngives\n%s", text, output)
	}
}
