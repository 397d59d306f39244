package cli

import (
	"github.com/spf13/cobra"

	"riffle/internal/operation"
	"riffle/internal/report/ingestreport"
)

func newRemoveSourcesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove SOURCE…", Aliases: []string{"rm"}, Short: "Remove sources, and everything that only they declare",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: adaptCompleter(a, operation.CompleteSource),
		RunE: func(cmd *cobra.Command, names []string) error {
			store, err := a.requireWritableStore(cmd)
			if err != nil {
				return err
			}
			result, err := store.RemoveSources(cmd.Context(), names)
			if err != nil {
				return err
			}
			return ingestreport.PrintRemoval(a.newDefaultPrinter(), names, result)
		},
	}
}
