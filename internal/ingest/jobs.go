package ingest

import (
	"bytes"
	"context"
	"encoding/json"

	"riffle/importer"
	"riffle/importer/format/jobfile"
	"riffle/internal/catalog"
	"riffle/model"
)

// JobStore persists jobs and their runs in a graph. WritableStore and Sandbox implement it.
type JobStore interface {
	// Open returns the current catalog, which the caller closes.
	Open() (*catalog.Catalog, error)
	// RecordRun durably stores runs until the next CompactJobs. Its cost does not depend on the size of the graph.
	RecordRun(...jobfile.RunRecord) error
	// CompactJobs adds the recorded runs and the given jobs to the graph.
	CompactJobs(context.Context, ...jobfile.ResolvedJob) error
	// EnsureJobsDir returns a directory for locks and checkpoints, which persists as long as the graph.
	EnsureJobsDir() (string, error)
}

// RecordRun implements JobStore.
func (s WritableStore) RecordRun(records ...jobfile.RunRecord) (err error) {
	encoded := make([][]byte, len(records))
	for i, record := range records {
		record.Redact()
		encoded[i], err = json.Marshal(record)
		if err != nil {
			return err
		}
	}
	return s.Storage().AddRuns(encoded...)
}

// EnsureJobsDir implements JobStore.
func (s WritableStore) EnsureJobsDir() (string, error) { return s.Storage().EnsureJobsDir() }

// CompactJobs publishes one generation with jobs and the pending runs of all processes, unless that changes nothing.
func (s WritableStore) CompactJobs(ctx context.Context, jobs ...jobfile.ResolvedJob) (err error) {
	if len(jobs) == 0 && !s.Storage().HasPendingRuns() {
		return nil
	}
	run, removePending := s.newImportRun(ImportRequest{}), func() error { return nil }
	run.isCompaction = true
	err = s.updateSources(ctx, run, func() (err error) {
		var encoded [][]byte
		encoded, removePending, err = s.Storage().ReadPendingRuns()
		if err != nil {
			return err
		}
		records := make([]jobfile.RunRecord, len(encoded))
		for i, text := range encoded {
			if err := json.Unmarshal(text, &records[i]); err != nil {
				return err
			}
		}
		run.shouldForcePublish, err = applyJobUpdates(&run.env, records, jobs)
		return err
	})
	if err != nil {
		return err
	}
	return removePending()
}

// applyJobUpdates adds records and jobs to the sources of env, each to the source that already has its job, if there is
// one.
func applyJobUpdates(env *importer.Env, records []jobfile.RunRecord, jobs []jobfile.ResolvedJob) (changed bool, err error) {
	states, err := ReadJobStates(env.Sources)
	if err != nil {
		return false, err
	}
	modified := map[string]*jobfile.State{}
	stateForJob := func(job string) *jobfile.State {
		name := jobfile.ChooseSourceName(env.Sources)
		for _, source := range env.Sources {
			if state := states[source.Name]; state != nil && state.Jobs[job] != nil {
				name = source.Name
			}
		}
		if states[name] == nil {
			states[name] = jobfile.NewState()
		}
		modified[name] = states[name]
		return states[name]
	}
	for _, record := range records {
		stateForJob(record.Job.Name).AddRun(record)
	}
	for _, job := range jobs {
		stateForJob(job.Job.Name).DefineJob(job)
	}
	for name, state := range modified {
		next, err := state.BuildSource(name, env.Sources)
		if err != nil {
			return false, err
		}
		if old := env.FindSource(name); old == nil || !bytes.Equal(old.State.All(), next.State.All()) {
			next.ImportedAt = env.Now.UTC()
			env.Sources, changed = withSource(env.Sources, next), true
		}
	}
	return changed, nil
}

// ReadJobStates returns the job state of each job file source in sources, by source name.
func ReadJobStates(sources []*model.Source) (states map[string]*jobfile.State, err error) {
	states = map[string]*jobfile.State{}
	for _, source := range sources {
		if source.Format == jobfile.FormatName && err == nil {
			states[source.Name], err = jobfile.LoadState(source)
		}
	}
	return states, err
}
