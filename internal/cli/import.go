package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"riffle/internal/ingest"
	"riffle/internal/report/ingestreport"
)

// importCommand holds the request that the flags of `riffle import` and `riffle scan` have in common.
type importCommand struct {
	app     *app
	request ingest.ImportRequest
}

func newImportCommand(a *app) *cobra.Command {
	c := &importCommand{app: a}
	cmd := &cobra.Command{
		Use:   "import [PATH…]",
		Short: "Read files or directories into the store",
		Long: `Read files or directories into the store. Formats are recognised by content, and "-" is
standard input. Each source replaces its own earlier version, or adds to it if it is a log,
and touches no other; one that fails stays as it was. With no path, refresh the sources in
the configuration.`,
		Example: "  riffle import my-project/target\n  tar cz target | riffle import - --source analytics",
		RunE:    c.run,
	}
	cmd.Flags().StringVar(&a.importOptions.Source, "source", "", "store all of it as one source with this `name`")
	c.addFlags(cmd.Flags())
	return cmd
}

func (c *importCommand) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&c.request.IsDryRun, "dry-run", false, "report what would change, and write nothing")
	flags.BoolVar(&c.request.IsForced, "force", false, "replace a source even if that drops most of its nodes")
}

func (c *importCommand) run(cmd *cobra.Command, paths []string) error {
	if len(paths) > 0 {
		return c.importInputs(cmd, []ingest.ImportInput{{Paths: paths, Options: c.app.importOptions}})
	}
	inputs := c.listConfiguredInputs()
	if len(inputs) == 0 {
		return usageErrorf(`name a file or directory to import, or "-" for standard input; the configuration lists no such [[sources]]`)
	}
	return c.importInputs(cmd, inputs)
}

// listConfiguredInputs returns the sources in the configuration, or only those that --source names. Scans that read
// data values come last, so that the other sources have already marked which columns are personal.
func (c *importCommand) listConfiguredInputs() []ingest.ImportInput {
	a := c.app
	var inputs, valueScans []ingest.ImportInput
	for _, source := range a.config.Sources {
		if a.importOptions.Source != "" && a.importOptions.Source != cmp.Or(source.Name, source.Scan) {
			continue
		}
		if source.Scan == "" {
			inputs = append(inputs, ingest.ImportInput{Paths: []string{source.Path}, Options: source.ImportOptions()})
			continue
		}
		scan := a.newWritableStore().ScanInput(a.config.NewScanRequest(source, a.Getenv))
		if source.ReadsValues() {
			valueScans = append(valueScans, scan)
		} else {
			inputs = append(inputs, scan)
		}
	}
	return append(inputs, valueScans...)
}

// importInputs imports inputs into the store, and prints the result unless all of them failed.
func (c *importCommand) importInputs(cmd *cobra.Command, inputs []ingest.ImportInput) error {
	store, err := c.app.requireWritableStore(cmd)
	if err != nil {
		return err
	}
	c.request.Inputs, c.request.Stdin = inputs, c.app.In
	stopProgress := showImportProgress(c.app, &c.request)
	result, err := store.Import(cmd.Context(), c.request)
	stopProgress()
	if err == nil && (len(result.Sources) > 0 || len(result.Failures) == 0) {
		err = ingestreport.PrintImport(c.app.newDefaultPrinter(), result)
	}
	return errors.Join(append(result.Failures, err)...)
}
