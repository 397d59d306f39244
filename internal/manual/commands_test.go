package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/internal/cli"
)

const commandsPagePath = "docs/reference/commands.md"

func TestCommandsPageIsCurrent(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(projectRoot, commandsPagePath))
	requireNoError(t, err)
	if strings.ReplaceAll(string(page), "\r\n", "\n") != formatCommandsPage() {
		t.Errorf("%s is out of date; run `go generate ./...`", commandsPagePath)
	}
}

func TestCommandsPageHasEveryCommand(t *testing.T) {
	anchors := parsePage(commandsPagePath, formatCommandsPage()).anchors
	for _, help := range collectHelpPages(cli.BuildCommandTree()) {
		command := strings.TrimSuffix(help.name, " --help")
		if !slices.Contains(anchors, strings.ReplaceAll(command, " ", "-")) {
			t.Errorf("%s has no section for %s", commandsPagePath, command)
		}
	}
}

func TestCommandAvailability(t *testing.T) {
	for name, expected := range map[string]commandAvailability{
		"upstream":     {isAvailableOverSSH: true, isAvailableOverHTTP: true, isAvailableOnLake: true},
		"impact":       {isAvailableOverSSH: true, isAvailableOverHTTP: true},
		"sources list": {isAvailableOverSSH: true},
		"export":       {isAvailableOnLake: true},
		"serve":        {isAvailableOnLake: true},
		"describe":     {},
		"job export":   {},
	} {
		cmd, _ := findCommand(strings.Fields(name))
		if got := findAvailability(cmd); got != expected {
			t.Errorf("%s: got %+v, expected %+v", name, got, expected)
		}
	}
}

func TestEscapeProseKeepsCodeSpans(t *testing.T) {
	const expected = "REF\\#column in \\$HOME, or `a_b#c` and \\*"
	if got := escapeProse("REF#column in $HOME, or `a_b#c` and *"); got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
