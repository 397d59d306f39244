package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/operation"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model/integrity"
)

// The exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2 // also for a REF that is unknown or ambiguous
	exitFindings    = 3
	exitInterrupted = 130
)

// usageErrorf returns an error whose exit status is exitUsage.
func usageErrorf(format string, args ...any) error { return catalog.RequestErrorf(format, args...) }

// formatParseError returns the message of an error from cobra, with any strconv error replaced by the expected type of value.
func formatParseError(err error) string {
	message := strings.TrimSpace(err.Error())
	numberErr, ok := errors.AsType[*strconv.NumError](err)
	if !ok {
		return message
	}
	expected := "a number"
	switch numberErr.Func {
	case "ParseUint":
		expected = "a whole number, 0 or more"
	case "ParseInt":
		expected = "a whole number"
	case "ParseBool":
		expected = "true or false"
	}
	return strings.Replace(message, numberErr.Error(), "use "+expected, 1)
}

// errorDocument is the form in which --json writes an error to standard error.
type errorDocument struct {
	Message    string            `json:"error"`
	ExitStatus int               `json:"exit"`
	Candidates []catalog.Summary `json:"candidates,omitempty"`
}

// reportError prints err, which may be nil, and returns its exit status.
func (a *app) reportError(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, operation.ErrFindings):
		return exitFindings
	case ctx.Err() != nil:
		return exitInterrupted
	case a.sshSession != nil:
		err = a.sshSession.redactError(err)
	}
	document, hint := errorDocument{Message: err.Error(), ExitStatus: exitFailure}, ""
	if _, ok := errors.AsType[*catalog.RequestError](err); ok {
		document.ExitStatus = exitUsage
	} else if refErr, ok := errors.AsType[*catalog.RefError](err); ok {
		document.ExitStatus, document.Candidates, hint = exitUsage, refErr.Candidates, formatCandidates(refErr)
	} else if _, ok := errors.AsType[*integrity.CorruptionError](err); ok {
		document.Message += "; run `riffle verify` to fall back to the last valid generation"
	}
	if a.useJSON {
		_ = report.WriteJSON(a.Err, document, false) // a failure to write to standard error cannot be reported
	} else {
		fmt.Fprintf(a.Err, "riffle: %s%s\n", textformat.SanitizeText(document.Message), hint)
	}
	return document.ExitStatus
}

// formatCandidates lists the nodes that an unresolved REF may mean, as a suffix for the message of refErr.
func formatCandidates(refErr *catalog.RefError) string {
	if len(refErr.Candidates) == 0 {
		return ""
	}
	text := "; did you mean:"
	if refErr.IsAmbiguous {
		text = "; name one of:"
	}
	for _, candidate := range refErr.Candidates {
		text += "\n  " + textformat.SanitizeLine(string(candidate.ID))
		if !strings.HasSuffix(string(candidate.ID), candidate.Name) {
			text += "  (" + textformat.SanitizeLine(candidate.Name) + ")"
		}
	}
	if omittedCount := refErr.MatchCount - len(refErr.Candidates); omittedCount > 0 {
		text += fmt.Sprintf("\n  and %s more", textformat.FormatCount(omittedCount))
	}
	return text
}
