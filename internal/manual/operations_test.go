package main

import (
	"cmp"
	"encoding/json/jsontext"
	"regexp"
	"testing"

	"riffle/internal/cli"
	"riffle/internal/operation"
)

func TestRemoteOperationsPrintJSON(t *testing.T) {
	r := newExampleRunner(t, createHomeTemplate(t))
	firstCommand := regexp.MustCompile(`riffle( [^\s|>#]\S*)*`)
	for _, op := range operation.ListOfferedOperations(operation.FrontEndSSH | operation.FrontEndHTTP) {
		spec := op.Describe()
		command := cmp.Or(firstCommand.FindString(spec.Example), "riffle "+spec.Name) + " --json"
		if output := r.runScript(command + " || true"); !jsontext.Value(output).IsValid() { // findings give a nonzero status
			t.Errorf("%s does not print one JSON value:\n%.200s", command, output)
		}
	}
}

func TestOperationFlagsDoNotShadowGlobalFlags(t *testing.T) {
	globalFlags := cli.BuildCommandTree().PersistentFlags()
	for _, op := range operation.ListOfferedOperations(operation.FrontEndLocal) {
		for _, flag := range op.NewCall(operation.FrontEndLocal).Parameters.Flags {
			if globalFlags.Lookup(flag.Name) != nil {
				t.Errorf("%s declares --%s, which is a global flag", op.Describe().Name, flag.Name)
			}
		}
	}
}
