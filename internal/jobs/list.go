package jobs

import (
	"context"

	"riffle/model"
)

// JobSummary is a job and its latest run.
type JobSummary struct {
	*Job
	Status  model.Status `json:"status,omitempty"`
	LastRun model.Run    `json:"last_run,omitzero"`
	InGraph bool         `json:"in_graph"`
}

// ListJobs returns a summary of each job. It first compacts into the graph any run records left by a killed process.
func (service *Service) ListJobs(ctx context.Context, jobs []*Job) ([]JobSummary, error) {
	_ = service.Graph.CompactJobs(ctx) // ignored, so that listing works on a read-only store
	stored, err := service.loadStoredJobs()
	if err != nil {
		return nil, err
	}
	list := make([]JobSummary, len(jobs))
	for i, job := range jobs {
		entry := stored[job.Name]
		list[i] = JobSummary{Job: job, InGraph: entry != nil}
		if entry != nil && len(entry.Runs) > 0 {
			list[i].LastRun = entry.FindStatusRun()
			list[i].Status = list[i].LastRun.Status
		}
	}
	return list, nil
}
