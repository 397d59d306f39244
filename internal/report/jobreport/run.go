// Package jobreport prints the results of the job commands.
package jobreport

import (
	"fmt"
	"strings"
	"time"

	"riffle/internal/jobs"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// PrintRuns writes the result of each run. If isQuiet, the text omits the runs that succeeded.
func PrintRuns(out *report.Printer, runs []jobs.RunResult, isQuiet bool) error {
	if out.IsJSON() && len(runs) > 0 {
		return out.PrintJSON(map[string][]jobs.RunResult{"runs": runs})
	}
	for _, run := range runs {
		if run.Status == model.StatusOK && !isQuiet {
			fmt.Fprintln(out.Out, describeSuccessfulRun(run))
		} else if run.Status == model.StatusSkipped {
			out.PrintNotice("%s for %s was skipped: %s.", run.Job, run.Day, run.Error)
		}
		if run.Warning != "" {
			out.PrintNotice("%s: %s.", run.Job, run.Warning)
		}
		if run.RecordError != "" && run.Status == model.StatusOK {
			out.PrintNotice("The rows of %s are in place, but the graph does not show the run: %s", run.Job, run.RecordError)
		} else if run.RecordError != "" {
			out.PrintNotice("The graph does not show this run of %s: %s", run.Job, run.RecordError)
		}
	}
	return nil
}

func describeSuccessfulRun(run jobs.RunResult) string {
	text := fmt.Sprintf("%s for %s: %s in %s", run.Job, run.Day, textformat.FormatQuantity(run.RowCount, "row"), formatSeconds(run.Seconds))
	if run.IsTargetCreated {
		text += ", into a new table"
	}
	if run.PointCount > 0 {
		text += "; published " + textformat.FormatQuantity(run.PointCount, "value")
	}
	return text
}

func formatSeconds(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.2f s", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// PrintBackfill writes the totals of a backfill, or how far it got if it is incomplete.
func PrintBackfill(out *report.Printer, status jobs.BackfillStatus) error {
	switch {
	case status.TotalRunCount == 0:
		return nil
	case out.IsJSON():
		return out.PrintJSON(status)
	case status.CompletedRunCount < status.TotalRunCount:
		out.PrintNotice("Stopped after %s of %s. The same command goes on from there.", textformat.FormatCount(status.CompletedRunCount), textformat.FormatQuantity(status.TotalRunCount, "run"))
	default:
		fmt.Fprintf(out.Out, "%s: %s, %s in %s\n", strings.Join(status.Jobs, ", then "),
			textformat.FormatQuantity(status.CompletedRunCount-status.ResumedRunCount, "run"), textformat.FormatQuantity(status.RowCount, "row"), formatSeconds(status.Seconds))
	}
	notifyEach(out, status.Warnings)
	if status.RecordError != "" {
		out.PrintNotice("The rows are in place, but the graph does not show every run: %s", status.RecordError)
	}
	return nil
}

// NotifyResumedRuns reports the runs that an interrupted backfill had already completed, if there are any.
func NotifyResumedRuns(out *report.Printer, status jobs.BackfillStatus) {
	if status.ResumedRunCount > 0 {
		out.PrintNotice("Resuming: %s of %s are done. --restart would run them again.", textformat.FormatCount(status.ResumedRunCount), textformat.FormatQuantity(status.TotalRunCount, "run"))
	}
}

// FormatBackfillProgress returns the number of completed runs, an estimate of the remaining time, and the latest run.
func FormatBackfillProgress(status jobs.BackfillStatus) string {
	text := fmt.Sprintf("%d/%d", status.CompletedRunCount, status.TotalRunCount)
	if executedCount := status.CompletedRunCount - status.ResumedRunCount; executedCount > 0 {
		remainingSeconds := status.Seconds / float64(executedCount) * float64(status.TotalRunCount-status.CompletedRunCount)
		text += ", " + (time.Duration(remainingSeconds) * time.Second).String() + " left"
	}
	return fmt.Sprintf("%s  %s %s", text, status.LastResult.Day, status.LastResult.Job)
}

// notifyEach writes each of messages as a sentence.
func notifyEach(out *report.Printer, messages []string) {
	for _, message := range messages {
		out.PrintNotice("%s.", message)
	}
}
