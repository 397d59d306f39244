package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"riffle/internal/operation"
	"riffle/internal/report"
)

// addOperation adds the command of op to the tree, and returns it.
func (t *commandTree) addOperation(op operation.Operation) *cobra.Command {
	a, frontEnd := t.app, operation.FrontEndLocal
	if a.sshSession != nil {
		frontEnd = operation.FrontEndSSH
	}
	spec, call, format := op.Describe(), op.NewCall(frontEnd), report.FormatText
	if len(spec.Formats) > 0 {
		call.Parameters.DeclareFormat(&format, spec.Formats...)
	}
	parent, name := t.root, spec.Name
	if parentName, childName, isNested := strings.Cut(name, " "); isNested {
		parent, name = findChild(t.root, parentName), childName
	}
	arguments := call.Parameters.Arguments
	cmd := &cobra.Command{
		Use: strings.TrimSpace(name + " " + spec.Usage), Aliases: spec.Aliases, Short: spec.Summary, Long: spec.Description, Example: spec.Example,
		Args: checkArgumentCount(arguments), ValidArgsFunction: adaptCompleter(a, arguments.Complete),
	}
	if a.sshSession != nil && arguments.RemoteHelp != "" {
		cmd.Use, cmd.Long, cmd.Example, cmd.Args = name, spec.Summary+". "+arguments.RemoteHelp, "", rejectRemoteArguments(arguments.RemoteHelp)
	}
	addParameterFlags(a, cmd, call.Parameters)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return runOperation(cmd.Context(), a, spec, call, args, format)
	}
	t.specs[cmd] = spec
	parent.AddCommand(cmd)
	return cmd
}

// addParameterFlags adds a flag to cmd for each of parameters that the command line offers.
func addParameterFlags(a *app, cmd *cobra.Command, parameters *operation.ParameterSet) {
	for _, parameter := range parameters.Flags {
		if parameter.FrontEnds&operation.FrontEndLocal == 0 {
			continue
		}
		flag := cmd.Flags().VarPF(parameter, parameter.Name, parameter.Shorthand, parameter.Usage)
		if parameter.ValueType == operation.TypeBool {
			flag.NoOptDefVal = "true"
		}
		if parameter.FrontEnds&operation.FrontEndSSH != 0 {
			allowOverSSH(flag)
		}
		if parameter.Choices != nil {
			setFlagCompletion(flag, cobra.FixedCompletions(parameter.Choices, cobra.ShellCompDirectiveNoFileComp))
		} else if parameter.Complete != nil {
			setFlagCompletion(flag, adaptCompleter(a, parameter.Complete))
		}
	}
	for _, names := range parameters.ExclusiveFlagSets {
		cmd.MarkFlagsMutuallyExclusive(names...)
	}
}

// addFormatFlag adds --format to a command that is not an operation. The first of formats is the default.
func addFormatFlag(a *app, cmd *cobra.Command, target *report.Format, formats ...report.Format) {
	var parameters operation.ParameterSet
	parameters.DeclareFormat(target, formats...).RestrictTo(operation.FrontEndLocal)
	addParameterFlags(a, cmd, &parameters)
}

func checkArgumentCount(arguments operation.Arguments) cobra.PositionalArgs {
	switch {
	case arguments.MaxCount == 0:
		return cobra.NoArgs
	case arguments.MinCount == arguments.MaxCount:
		return cobra.ExactArgs(arguments.MinCount)
	case arguments.MaxCount == operation.UnlimitedArguments:
		return cobra.MinimumNArgs(arguments.MinCount)
	case arguments.MinCount == 0:
		return cobra.MaximumNArgs(arguments.MaxCount)
	}
	return cobra.RangeArgs(arguments.MinCount, arguments.MaxCount)
}

func rejectRemoteArguments(help string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("over SSH, %s takes no arguments. %s", cmd.Name(), help)
		}
		return nil
	}
}

// runOperation runs call with the positional arguments args, and prints its result in format.
func runOperation(ctx context.Context, a *app, spec *operation.Spec, call *operation.Call, args []string, format report.Format) (err error) {
	env := &operation.Env{Printer: a.newPrinter(format), User: a.resolveCurrentUser(), Now: a.Now, StaleSettings: a.config.Stale, CheckSettings: a.config.Check, Host: operationHost{a}}
	if !spec.SkipsCatalog {
		env.Catalog, err = a.openCatalogWithWarnings(ctx)
		if err != nil {
			return err
		}
		defer env.Catalog.Close()
	}
	if stdinUse := call.Parameters.Arguments.Stdin; stdinUse == operation.StdinByDefault || stdinUse == operation.StdinForDash && len(args) > 0 {
		args, err = readRefArguments(a.Shell, args)
		if err != nil {
			return err
		}
	}
	stopProgress := showLakeProgress(a, env.Catalog)
	result, err := call.Run(ctx, env, args)
	stopProgress()
	if err != nil {
		return err
	}
	return result.Print()
}
