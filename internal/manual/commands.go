package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/internal/cli"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/operation"
)

const commandsPageHeader = "# Commands\n\n" +
	"`go generate ./...` writes this page from the same definitions as `riffle COMMAND --help`; do not edit it. " +
	"[Command-line conventions](cli.md) covers REFs, output formats, JSON and exit statuses. " +
	"To run an example on the demo company, add `--demo`.\n\n" +
	"## Availability\n\n" +
	"Every command runs locally. The table shows which also run [over SSH](server.md#ssh), " +
	"as a `GET` route of the [HTTP API](http-api.md), and [on a lake](lake-queries.md). " +
	"The explorer runs over SSH and on a lake.\n"

// commandAvailability says where a command runs, in addition to the local command line.
type commandAvailability struct{ isAvailableOverSSH, isAvailableOverHTTP, isAvailableOnLake bool }

// formatCommandsPage returns the command reference, as Markdown.
func formatCommandsPage() string {
	root := cli.BuildCommandTree()
	var index, sections strings.Builder
	writeCommandSection(&sections, root, "##")
	for _, group := range root.Groups() {
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&index, "\n| %s | Summary | SSH | HTTP | Lake |\n|---|---|:-:|:-:|:-:|\n", title)
		fmt.Fprintf(&sections, "\n## %s\n", title)
		for _, cmd := range listGroupCommands(root, group.ID) {
			if cmd.Runnable() {
				index.WriteString(formatIndexRow(cmd))
			}
			writeCommandSection(&sections, cmd, "###")
		}
	}
	return commandsPageHeader + index.String() + sections.String()
}

// listGroupCommands returns the commands of a help group, each followed by its subcommands.
func listGroupCommands(root *cobra.Command, groupID string) []*cobra.Command {
	var commands []*cobra.Command
	for _, cmd := range root.Commands() {
		if cmd.GroupID == groupID {
			commands = append(append(commands, cmd), cmd.Commands()...)
		}
	}
	return slices.DeleteFunc(commands, func(cmd *cobra.Command) bool { return cmd.Hidden })
}

// formatCommandName returns the name of cmd without the program's, as in "job run".
func formatCommandName(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), "riffle ")
}

// findOperation returns the registry's entry for cmd, or nil if cmd exists only on the local command line.
func findOperation(cmd *cobra.Command) operation.Operation {
	for _, op := range operation.ListOfferedOperations(operation.FrontEndLocal) {
		if op.Describe().Name == formatCommandName(cmd) {
			return op
		}
	}
	return nil
}

func findAvailability(cmd *cobra.Command) commandAvailability {
	op := findOperation(cmd)
	if op == nil {
		return commandAvailability{isAvailableOnLake: formatCommandName(cmd) == "serve"} // no other command outside the registry accepts --lake
	}
	spec := op.Describe()
	return commandAvailability{
		isAvailableOverSSH:  spec.IsOffered(operation.FrontEndSSH),
		isAvailableOverHTTP: spec.IsOffered(operation.FrontEndHTTP),
		isAvailableOnLake:   spec.CheckBackend(lakebackend.Capabilities) == nil,
	}
}

func formatIndexRow(cmd *cobra.Command) string {
	where, checkMark := findAvailability(cmd), map[bool]string{true: "✓"}
	link := fmt.Sprintf("[`%s`](#%s)", formatCommandName(cmd), strings.ReplaceAll(cmd.CommandPath(), " ", "-"))
	return formatTableRow(link, escapeProse(cmd.Short), checkMark[where.isAvailableOverSSH], checkMark[where.isAvailableOverHTTP], checkMark[where.isAvailableOnLake])
}

func formatTableRow(cells ...string) string {
	escaper := strings.NewReplacer("|", `\|`, "\n", " ")
	var row strings.Builder
	row.WriteString("|")
	for _, cell := range cells {
		row.WriteString(" " + escaper.Replace(cell) + " |")
	}
	return row.String() + "\n"
}

func writeCommandSection(page *strings.Builder, cmd *cobra.Command, headingMarker string) {
	fmt.Fprintf(page, "\n%s %s\n\n", headingMarker, cmd.CommandPath())
	if cmd.Runnable() {
		fmt.Fprintf(page, "Usage: `%s`", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		if len(cmd.Aliases) > 0 {
			fmt.Fprintf(page, " (alias: `%s`)", strings.Join(cmd.Aliases, "`, `"))
		}
		page.WriteString("\n\n")
	}
	page.WriteString(formatHelpText(cmp.Or(cmd.Long, cmd.Short+"."), "text", escapeProse) + "\n")
	writeFlagTable(page, "Flag", cmd.LocalNonPersistentFlags(), listFlagsWithoutSSH(cmd))
	writeFlagTable(page, "Flag, also for subcommands", cmd.PersistentFlags(), nil)
	if cmd.Example != "" {
		page.WriteString("\n```sh\n")
		for line := range strings.SplitSeq(cmd.Example, "\n") {
			page.WriteString(strings.TrimPrefix(line, "  ") + "\n")
		}
		page.WriteString("```\n")
	}
}

// listFlagsWithoutSSH returns the flags that SSH users cannot pass to cmd, if they can run cmd at all.
func listFlagsWithoutSSH(cmd *cobra.Command) []string {
	if !findAvailability(cmd).isAvailableOverSSH {
		return nil
	}
	var names []string
	for _, flag := range findOperation(cmd).NewCall(operation.FrontEndLocal).Parameters.Flags {
		if flag.FrontEnds&operation.FrontEndSSH == 0 {
			names = append(names, flag.Name)
		}
	}
	return names
}

func writeFlagTable(page *strings.Builder, header string, flags *pflag.FlagSet, flagsWithoutSSH []string) {
	if !flags.HasAvailableFlags() {
		return
	}
	fmt.Fprintf(page, "\n| %s | Description |\n|---|---|\n", header)
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		valueName, description := pflag.UnquoteUsage(flag)
		syntax := strings.TrimSpace("--" + flag.Name + " " + valueName)
		if flag.Shorthand != "" {
			syntax = "-" + flag.Shorthand + ", " + syntax
		}
		description = escapeProse(description)
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			description += " (default `" + flag.DefValue + "`)"
		}
		if slices.Contains(flagsWithoutSSH, flag.Name) {
			description += " (not over SSH)"
		}
		page.WriteString(formatTableRow("`"+syntax+"`", description))
	})
}

// escapeProse escapes Markdown syntax in text, except in code spans. It also escapes dollar signs, which GitHub reads as math.
func escapeProse(text string) string {
	segments := strings.Split(text, "`")
	for i := 0; i < len(segments); i += 2 {
		segments[i] = strings.ReplaceAll(markdownEscaper.Replace(segments[i]), "$", `\$`)
	}
	return strings.Join(segments, "`")
}
