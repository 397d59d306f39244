package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"riffle/internal/report"
	"riffle/internal/report/ingestreport"
)

func newVerifyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check every generation, and fall back from a corrupt one",
		Long: `List the store's generations and check every byte of them. A corrupt one is moved to
the store's "damaged" directory, the newest valid one becomes current, and the exit status is 1.
The logs of notes, views, events and runs are checked too.`,
		Args: cobra.NoArgs,
	}
	var format report.Format
	addFormatFlag(a, cmd, &format, report.ListFormats()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		store, err := a.requireWritableStore(cmd)
		if err != nil {
			return err
		}
		result, verifyErr := store.Verify(cmd.Context())
		if result == nil {
			return verifyErr
		}
		printErr := ingestreport.PrintVerification(a.newPrinter(format), result)
		if err := errors.Join(verifyErr, printErr); err != nil {
			return err
		}
		return ingestreport.NewVerificationError(result)
	}
	return cmd
}
