package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"riffle/internal/notes/writeback"
	"riffle/internal/report/writebackreport"
)

func newPushCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push CONNECTION [REF…]",
		Short: "Write edited descriptions back to a database",
		Long: `Print the statements that make edited descriptions the comments of their tables and columns
in PostgreSQL, MySQL (tables only) or a Hive metastore's database. Only --apply runs them.
CONNECTION is a URL, or the name of one in the configuration.`,
		Example: "  riffle push postgres://ada@db.example.com/shop\n  riffle push warehouse core.fct_payments --apply",
		Args:    cobra.MinimumNArgs(1),
	}
	shouldApply := cmd.Flags().Bool("apply", false, "run the statements")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		c, err := a.openCatalogWithWarnings(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		address, err := a.config.Connections.Resolve(args[0], a.Getenv)
		if err != nil {
			return usageErrorf("%v", err)
		}
		refs, err := c.ResolveAll(args[1:])
		if err != nil {
			return err
		}
		plan, err := writeback.PlanPush(ctx, c, address, refs)
		if err != nil {
			return err
		}
		appliedCount := 0
		if *shouldApply && len(plan.Statements) > 0 {
			appliedCount, err = plan.Apply(ctx, address)
			if err != nil {
				err = fmt.Errorf("%w; %d of the %d statements were applied", address.WrapError(err), appliedCount, len(plan.Statements))
			}
		}
		return errors.Join(writebackreport.PrintPush(a.newDefaultPrinter(), plan, appliedCount, !*shouldApply), err)
	}
	return cmd
}
