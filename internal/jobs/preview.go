package jobs

import (
	"context"
	"slices"

	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// JobPreview is the lineage that a draft would have.
type JobPreview struct {
	Inputs            []PreviewInput
	Target            string   // the table's full name; empty if there is none
	Metric            string   // empty if there is none
	Columns           []string // of the query result; nil unless all are known
	UpstreamJobs      []string // the jobs whose targets it reads
	DownstreamJobs    []string // the jobs that read its target
	UnresolvedReasons []string // reasons why the lineage may be incomplete
}

// PreviewInput is a table that a draft reads.
type PreviewInput struct {
	ID              model.ID
	Name            string
	HasKnownColumns bool               // the graph lists its columns
	Columns         []model.ColumnPair // that flow into the result
	IndirectColumns []string           // that filter, join or group
}

// PreviewJob computes the lineage of a possibly invalid draft against the graph and the other jobs. It does not connect to
// a server.
func (service *Service) PreviewJob(ctx context.Context, job *Job) (*JobPreview, error) {
	neighbors, _, err := service.loadWithNeighbors(ctx, []*Job{job})
	if err != nil {
		return nil, err
	}
	planned, err := service.planJobs(ctx, service.newConnectionCache(false), neighbors)
	if err != nil {
		return nil, err
	}
	draft := planned[0]
	p := &JobPreview{Target: draft.lineage.Target.Name, Metric: job.Report.Metric, Columns: sqlimport.ExtractColumnNames(draft.lineage.Columns), UpstreamJobs: listJobNames(draft.upstreamJobs)}
	p.DownstreamJobs = listJobNames(slices.DeleteFunc(planned, func(other *plannedJob) bool { return !slices.Contains(other.upstreamJobs, draft) }))
	for _, input := range draft.lineage.Inputs {
		previewInput := PreviewInput{ID: input.Table.ID, Name: input.Table.Name, HasKnownColumns: input.HasKnownColumns, Columns: input.Edge.Columns}
		for _, pair := range input.Edge.IndirectColumns {
			previewInput.IndirectColumns = append(previewInput.IndirectColumns, pair.From)
		}
		p.Inputs = append(p.Inputs, previewInput)
	}
	for _, issue := range draft.lineage.Issues {
		p.UnresolvedReasons = append(p.UnresolvedReasons, issue.Reason)
	}
	return p, nil
}
