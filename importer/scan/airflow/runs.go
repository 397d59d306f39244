package airflow

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"riffle/importer"
	"riffle/model"
)

// maxInspectedRuns is the maximum number of DAG runs whose task instances are fetched to find a state for every task.
const maxInspectedRuns = 3

// apiRun is a DAG run or a task instance.
type apiRun struct {
	ID        string `json:"dag_run_id"`
	TaskID    string `json:"task_id"`
	State     string
	StartTime time.Time `json:"start_date"`
	EndTime   time.Time `json:"end_date"`
}

// toModelRun converts r to a model.Run, whose status is empty if the run has not started.
func (r apiRun) toModelRun() model.Run {
	record := model.Run{ID: r.ID, StartedAt: r.StartTime.UTC(), EndedAt: r.EndTime.UTC()}
	switch r.State {
	case "success":
		record.Status = model.StatusOK
	case "failed":
		record.Status = model.StatusFailed
	case "skipped":
		record.Status = model.StatusSkipped
	case "upstream_failed":
		record.Status, record.Message = model.StatusSkipped, "a task before it failed"
	case "up_for_retry":
		record.Status, record.Message = model.StatusRunning, "failed, and will be tried again"
	case "running", "restarting", "deferred", "up_for_reschedule":
		record.Status = model.StatusRunning
	}
	return record
}

func (s *serverScan) fetchRuns(ctx context.Context, d *dag) (err error) {
	path, runOrder, instanceOrder := "dags/"+url.PathEscape(d.ID)+"/dagRuns", "-run_after", "id"
	if s.apiVersion == "v1" {
		runOrder, instanceOrder = "-execution_date", ""
	}
	d.runs, err = fetchAllPages[apiRun](ctx, s.apiClient, path, "dag_runs", runOrder, importer.MaxRetainedRuns)
	if err != nil {
		return err
	}
	d.taskRuns = map[string][]model.Run{}
	startedRuns := slices.DeleteFunc(slices.Clone(d.runs), func(r apiRun) bool { return r.toModelRun().Status == "" })
	for _, r := range startedRuns[:min(len(startedRuns), maxInspectedRuns)] {
		instances, err := fetchAllPages[apiRun](ctx, s.apiClient, path+"/"+url.PathEscape(r.ID)+"/taskInstances", "task_instances", instanceOrder, 0)
		if err != nil {
			return err
		}
		byTask := map[string]model.Run{}
		for _, instance := range instances {
			if record := instance.toModelRun(); record.Status != "" {
				byTask[instance.TaskID] = combineInstances(byTask[instance.TaskID], record)
			}
		}
		for task, record := range byTask {
			d.taskRuns[task] = append(d.taskRuns[task], record)
		}
		if !slices.ContainsFunc(d.tasks, func(t task) bool { return d.taskRuns[t.ID] == nil }) {
			break
		}
	}
	return nil
}

// combineInstances combines two instances of a mapped task. The most severe status wins.
func combineInstances(combined, next model.Run) model.Run {
	severityOrder := []model.Status{model.StatusSkipped, model.StatusOK, model.StatusRunning, model.StatusFailed}
	if slices.Index(severityOrder, next.Status) > slices.Index(severityOrder, combined.Status) {
		combined, next = next, combined
	}
	combined.StartedAt = cmp.Or(combined.StartedAt, next.StartedAt)
	if !next.StartedAt.IsZero() && next.StartedAt.Before(combined.StartedAt) {
		combined.StartedAt = next.StartedAt
	}
	if combined.Status != model.StatusRunning && next.EndedAt.After(combined.EndedAt) {
		combined.EndedAt = next.EndedAt
	}
	return combined
}
