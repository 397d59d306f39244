package jobreport

import (
	"fmt"
	"time"

	"riffle/internal/jobs"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// PrintJobs writes each job with its schedule and its latest run.
func PrintJobs(out *report.Printer, summaries []jobs.JobSummary, now time.Time) error {
	document := struct {
		Total   int               `json:"total"`
		Results []jobs.JobSummary `json:"results"`
	}{len(summaries), summaries}
	return out.PrintList(document, report.NewJobTable(summaries, now))
}

// PrintNewJob writes the path of a new job's file, and the command that runs it.
func PrintNewJob(out *report.Printer, job *jobs.Job, isDemo bool) error {
	if out.IsJSON() {
		return out.PrintJSON(job)
	}
	fmt.Fprintln(out.Out, textformat.SanitizeLine(job.Path))
	command := "riffle"
	if isDemo {
		command += " --demo"
	}
	out.PrintNotice("Saved. Try it with `%s job run %s`.", command, job.Name)
	return nil
}

// PrintCheck writes the findings of `riffle job check`.
func PrintCheck(out *report.Printer, result *jobs.CheckResult) error {
	if out.IsJSON() {
		return out.PrintJSON(result)
	}
	for _, finding := range result.Findings {
		fmt.Fprintf(out.Out, "%s [%s]\n", textformat.SanitizeLine(finding.Error()), finding.Rule)
	}
	notifyEach(out, result.Notes)
	out.PrintNotice("Checked %s: %s.", textformat.FormatQuantity(result.JobCount, "job"), textformat.FormatQuantity(len(result.Findings), "finding"))
	return nil
}

// ExportResult is the result of `riffle job export`: either a crontab, or the paths of the Airflow DAG files that it wrote.
type ExportResult struct {
	Crontab  string   `json:"crontab,omitempty"`
	Files    []string `json:"files,omitempty"`
	TimeZone string   `json:"timezone,omitempty"` // of the DAGs' schedules
	Notices  []string `json:"notes,omitempty"`
}

// PrintExport writes the crontab, or the path of each DAG file.
func PrintExport(out *report.Printer, result ExportResult) error {
	if out.IsJSON() {
		return out.PrintJSON(result)
	}
	fmt.Fprint(out.Out, result.Crontab)
	for _, path := range result.Files {
		fmt.Fprintln(out.Out, textformat.SanitizeLine(path))
	}
	notifyEach(out, result.Notices)
	if result.TimeZone != "" {
		out.PrintNotice("Their schedules are in %s.", result.TimeZone)
	}
	return nil
}
