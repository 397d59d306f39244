package jobfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"riffle/model"
	"riffle/model/redact"
)

// MaxStoredRuns is the number of most recent runs retained for each job.
const MaxStoredRuns = 1000

const stateVersion = 1

// State is the persistent state of a job source: each job's definition, runs and published values.
type State struct {
	Version int                  `json:"version"`
	Jobs    map[string]*JobState `json:"jobs"`
}

// JobState is the stored state of one job. It outlives the job's file, so a restored job keeps its run history.
type JobState struct {
	Definition  *ResolvedJob        `json:"definition,omitempty"` // nil after its file is deleted
	Runs        []model.Run         `json:"runs,omitempty"`       // newest first
	Series      []model.MetricPoint `json:"series,omitempty"`
	Metric      string              `json:"metric,omitempty"` // the metric that Series was published to
	LastSuccess time.Time           `json:"written,omitzero"` // the end time of the last successful run
}

// FindStatusRun returns the run that determines the job's status: the newest, unless a concurrent run for another day
// failed, as can happen in a backfill.
func (s *JobState) FindStatusRun() model.Run {
	newest := s.Runs[0]
	isConcurrentFailure := func(r model.Run) bool {
		return r.Status == model.StatusFailed && r.Day != newest.Day && r.EndedAt.After(newest.StartedAt)
	}
	return s.Runs[max(0, slices.IndexFunc(s.Runs, isConcurrentFailure))]
}

// RunRecord is a finished run and the job definition that it used, to be added to a State.
type RunRecord struct {
	ResolvedJob
	Run            model.Run           `json:"run"`
	Points         []model.MetricPoint `json:"points,omitempty"`
	ReplacesSeries bool                `json:"whole,omitempty"` // Points replace the entire series, not only their days and the run's day
}

// Redact removes secrets from the job's string fields, so that it can be stored.
func (j *ResolvedJob) Redact() {
	for _, text := range j.Job.listStringFields() {
		*text = redact.Text(*text)
	}
}

// NewState returns an empty State.
func NewState() *State { return &State{Version: stateVersion, Jobs: map[string]*JobState{}} }

// LoadState decodes the State stored in source. It returns an empty State if source is nil or has another format.
func LoadState(source *model.Source) (*State, error) {
	state := NewState()
	if source == nil || source.Format != FormatName {
		return state, nil
	}
	if err := json.Unmarshal(source.State.All(), state); err != nil || state.Jobs == nil {
		return nil, fmt.Errorf("the job state in the source %q is corrupt; remove the source, and import the jobs again", source.Name)
	} else if state.Version > stateVersion {
		return nil, fmt.Errorf("a newer riffle wrote the source %q; upgrade riffle", source.Name)
	}
	for name, entry := range state.Jobs {
		if entry == nil {
			delete(state.Jobs, name)
		}
	}
	return state, nil
}

// DefineJob adds job, replacing any job with the same name or file. The file path should be absolute.
func (state *State) DefineJob(job ResolvedJob) {
	job.Redact()
	entry := cmp.Or(state.Jobs[job.Job.Name], new(JobState))
	if old := entry.Definition; old != nil {
		job.From, job.To = mergeConnectionInfo(old.From, job.From), mergeConnectionInfo(old.To, job.To)
	}
	state.RemoveMissingJobs(func(path string) bool { return path != "" && path == job.Job.Path })
	entry.Definition, state.Jobs[job.Job.Name] = &job, entry
}

// mergeConnectionInfo returns next, unless old describes the same database and only old was reported by the server.
func mergeConnectionInfo(old, next ConnectionInfo) ConnectionInfo {
	if old.IsFromServer && !next.IsFromServer && old.Location == next.Location && next.Database == old.Database && next.Database != "" {
		return old
	}
	return next
}

// RemoveMissingJobs removes the definition of each job for whose path isMissing returns true. Run history is retained.
func (state *State) RemoveMissingJobs(isMissing func(path string) bool) {
	for name, entry := range state.Jobs {
		if entry.Definition == nil || !isMissing(entry.Definition.Job.Path) {
			continue
		}
		entry.Definition = nil
		if len(entry.Runs) == 0 {
			delete(state.Jobs, name)
		}
	}
}

// AddRun adds a run. It ignores a run ID that is already stored. Add runs oldest first.
func (state *State) AddRun(r RunRecord) {
	entry := state.Jobs[r.Job.Name]
	if entry != nil && slices.ContainsFunc(entry.Runs, func(run model.Run) bool { return run.ID == r.Run.ID }) {
		return
	}
	state.DefineJob(r.ResolvedJob)
	entry = state.Jobs[r.Job.Name]
	r.Run.Message = redact.Text(r.Run.Message)
	index := slices.IndexFunc(entry.Runs, func(run model.Run) bool { return !run.LatestTime().After(r.Run.LatestTime()) })
	if index < 0 {
		index = len(entry.Runs)
	}
	entry.Runs = slices.Insert(entry.Runs, index, r.Run)
	entry.Runs = entry.Runs[:min(len(entry.Runs), MaxStoredRuns)]
	if r.Run.Status != model.StatusOK {
		return
	}
	if r.Run.EndedAt.After(entry.LastSuccess) {
		entry.LastSuccess = r.Run.EndedAt
	}
	if r.Job.HasReport() {
		entry.updateSeries(r)
	}
}

func (s *JobState) updateSeries(r RunRecord) {
	if metric := redact.Text(r.Job.Report.Metric); r.ReplacesSeries || s.Metric != metric {
		s.Series, s.Metric = nil, metric
	}
	otherDays := slices.DeleteFunc(s.Series, func(p model.MetricPoint) bool { return p.Day == r.Run.Day })
	s.Series = slices.Concat(r.Points, otherDays)
	slices.SortStableFunc(s.Series, func(a, b model.MetricPoint) int { return cmp.Compare(a.Day, b.Day) })
	s.Series = slices.CompactFunc(s.Series, func(a, b model.MetricPoint) bool { return a.Day == b.Day })
}
