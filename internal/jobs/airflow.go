package jobs

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/jobs/lookup"
	"riffle/model/redact"
)

// airflowTemplate is the Python code that builds DAGs from the variables RIFFLE, ZONE and FLOWS, which renderDAGFile
// writes before it.
//
//go:embed airflow.py.txt
var airflowTemplate string

// airflowHeader identifies the files that an export may overwrite.
const airflowHeader = "# Airflow DAGs, written by `riffle job export`. Change the job files, and export again.\n"

// ExportAirflow writes one DAG file to dir for each workflow in jobs, and returns the file paths and warnings for the user. A
// workflow becomes one DAG per distinct schedule.
func (service *Service) ExportAirflow(ctx context.Context, jobs []*Job, dir string, options ExportOptions) (files, notes []string, err error) {
	scheduledJobs, err := service.resolveSchedules(ctx, jobs)
	if err != nil {
		return nil, nil, err
	}
	weights, err := service.readCatalog(func(c *catalog.Catalog) (map[*plannedJob]int, error) { return computeWeights(c, scheduledJobs), nil })
	if err != nil {
		return nil, nil, err
	}
	var contents [][]byte
	for _, job := range scheduledJobs {
		path := filepath.Join(dir, "riffle_"+job.workflowName()+".py")
		if !job.isRequested || slices.Contains(files, path) {
			continue
		} else if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) && !isExportedFile(path) {
			return nil, nil, cmp.Or(err, fmt.Errorf("%s already exists, and riffle did not write it", path))
		}
		files, contents = append(files, path), append(contents, renderDAGFile(scheduledJobs, job.workflowName(), weights, options))
	}
	for i, path := range files {
		if err := writeFileAtomically(path, contents[i]); err != nil {
			return nil, nil, err
		}
	}
	for _, job := range scheduledJobs {
		if job.isRequested && job.isManual() {
			notes = append(notes, job.Name+" has no schedule, so it runs only when it is triggered")
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), "riffle_") && !slices.Contains(files, path) && isExportedFile(path) {
			notes = append(notes, path+" is from an earlier export; delete it if its jobs have moved or gone")
		}
	}
	return files, notes, err
}

func isExportedFile(path string) bool {
	text, _ := os.ReadFile(path) // an unreadable file is treated as not exported
	return bytes.HasPrefix(text, []byte(strings.TrimSpace(airflowHeader)))
}

// computeWeights returns each job's Airflow priority weight: 100 times its priority, plus the rank percentile of the
// best-ranked node that it feeds. A job's weight is at least that of every downstream job.
func computeWeights(c *catalog.Catalog, scheduledJobs []*scheduledJob) map[*plannedJob]int {
	weights := map[*plannedJob]int{}
	for _, job := range scheduledJobs {
		weights[job.plannedJob] = 100*job.Priority + max(lookup.ComputeRankPercentile(c, job.ID()), lookup.ComputeRankPercentile(c, job.lineage.Target.ID))
	}
	for _, job := range slices.Backward(scheduledJobs) {
		for _, input := range job.upstreamJobs {
			weights[input] = max(weights[input], weights[job.plannedJob])
		}
	}
	return weights
}

// buildDAGID returns the ID of a job's DAG: the workflow name, followed, if the workflow has several schedules, by the
// alphabetically first job with the same schedule.
func buildDAGID(scheduledJobs []*scheduledJob, job *scheduledJob) string {
	first, hasMultipleSchedules := job.Name, false
	for _, other := range scheduledJobs {
		switch {
		case other.workflowName() != job.workflowName():
		case other.schedule.Equal(job.schedule):
			first = min(first, other.Name)
		default:
			hasMultipleSchedules = true
		}
	}
	if hasMultipleSchedules {
		return job.workflowName() + "." + first
	}
	return job.workflowName()
}

func renderDAGFile(scheduledJobs []*scheduledJob, workflow string, weights map[*plannedJob]int, options ExportOptions) []byte {
	var dags []string
	members := map[string][]*scheduledJob{}
	for _, job := range scheduledJobs {
		if job.workflowName() != workflow {
			continue
		}
		id := buildDAGID(scheduledJobs, job)
		members[id] = append(members[id], job)
		if len(members[id]) == 1 {
			dags = append(dags, id)
		}
	}
	// Go's ASCII-only string quoting is valid Python.
	out := fmt.Appendf([]byte(airflowHeader), "RIFFLE = %s\nZONE = %+q\nFLOWS = [\n", formatPythonList(options.Command), options.TimeZone)
	for _, id := range dags {
		out = fmt.Appendf(out, "    {\"id\": %+q, \"schedule\": %+q, \"jobs\": [\n", id, members[id][0].schedule.String())
		for _, job := range members[id] {
			var after, waits []string
			for _, input := range listUpstreamJobs(scheduledJobs, job) {
				if other := buildDAGID(scheduledJobs, input); other == id {
					after = append(after, input.Name)
				} else if !input.isManual() {
					waits = append(waits, fmt.Sprintf(`{"dag": %+q, "job": %+q, "schedule": %+q}`, other, input.Name, input.schedule.String()))
				}
			}
			out = fmt.Appendf(out, `        {
            "name": %+q,
            "file": %+q,
            "owner": %+q,
            "description": %+q,
            "retries": %d,
            "weight": %d,
            "after": %s,
            "waits": [%s],
        },
`, job.Name, toAbsolutePath(job.Path), job.Owner, redact.Text(job.Description), job.RetryCount(), weights[job.plannedJob], formatPythonList(after), strings.Join(waits, ", "))
		}
		out = append(out, "    ]},\n"...)
	}
	return append(append(out, "]\n\n"...), airflowTemplate...)
}

func formatPythonList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.QuoteToASCII(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
