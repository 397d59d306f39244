package report

import (
	"strconv"
	"strings"
	"time"

	"riffle/internal/jobs"
	"riffle/internal/textformat"
)

// NewJobTable returns a table of jobs with their last runs.
func NewJobTable(summaries []jobs.JobSummary, now time.Time) Table {
	return Table{
		Columns: []Column{
			{Title: "name"}, {Title: "workflow"}, {Title: "schedule"}, {Title: "makes"}, {Title: "owner"},
			{Title: "status"}, {Title: "day"}, {Title: "rows", IsNumeric: true}, {Title: "ran"}, {Title: "file", IsScriptOnly: true},
		},
		Len: len(summaries),
		FormatRow: func(i int) []string {
			job, status, day, rowCount, runAge := summaries[i], "never run", "", "", ""
			var outputs []string
			if job.Target != "" {
				outputs = append(outputs, job.TargetConnection()+":"+job.Target)
			}
			if job.HasReport() {
				outputs = append(outputs, "metric:"+job.Report.Metric)
			}
			if job.Status != "" {
				run := job.LastRun
				status, day, rowCount, runAge = string(job.Status), run.Day.String(), strconv.FormatInt(run.RowCount, 10), textformat.FormatRelativeTime(run.LatestTime(), now)
			}
			return []string{job.Name, job.Workflow, job.Schedule, strings.Join(outputs, ", "), job.Owner, status, day, rowCount, runAge, job.Path}
		},
	}
}
