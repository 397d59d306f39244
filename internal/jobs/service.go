// Package jobs checks, saves, runs, backfills and exports jobs. Every front end uses it through a Service.
// Package jobfile defines the job file and its lineage, query validates its SQL, and transfer loads its rows.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/jobs/lookup"
	"riffle/model"
	"riffle/model/integrity"
)

type (
	// Job is one job file.
	Job = jobfile.Job
	// Report is the [report] table of a job file.
	Report = jobfile.Report
	// Problem is a validation error. Its Key identifies the form field that it belongs to.
	Problem = jobfile.ValidationProblem
)

// Problems is the error returned for invalid jobs.
type Problems []Problem

func (problems Problems) Error() string {
	lines := make([]string, len(problems))
	for i, p := range problems {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Service performs job operations against a graph and a set of connections. Its methods are safe for concurrent use.
type Service struct {
	Graph       ingest.JobStore // an ingest.WritableStore or an ingest.Sandbox
	Connections connection.Connections
	Dir         string // the directory in which new jobs are saved
	Getenv      func(string) string
	Now         func() time.Time
}

func newRequestError(format string, args ...any) error {
	return &catalog.RequestError{Message: fmt.Sprintf(format, args...)}
}

// LoadJobs reads jobs from paths, each of which is a job file, a directory or a job name. Without paths, it reads Dir and
// the files of the jobs in the graph. A file that cannot be decoded yields a problem instead of a job.
func (service *Service) LoadJobs(ctx context.Context, paths ...string) (jobs []*Job, problems []Problem, err error) {
	var l jobLoader
	if len(paths) == 0 {
		l.loadDirectory(ctx, service.Dir, true)
		err = service.loadStoredJobFiles(&l)
	}
	for _, path := range paths {
		if info, statErr := os.Stat(path); statErr != nil {
			path, err = service.findJobFile(ctx, path, statErr)
			if err != nil {
				return nil, nil, err
			}
		} else if info.IsDir() {
			if l.loadDirectory(ctx, path, true) == 0 {
				return nil, nil, newRequestError("%s contains no job file", path)
			}
			continue
		}
		l.loadFile(path, true)
	}
	return l.jobs, l.problems, err
}

// FindJob returns the single job identified by a file path or a job name.
func (service *Service) FindJob(ctx context.Context, fileOrName string) (*Job, error) {
	jobs, problems, err := service.LoadJobs(ctx, fileOrName)
	switch {
	case err != nil:
		return nil, err
	case len(problems) > 0:
		return nil, Problems(problems)
	case len(jobs) != 1:
		return nil, newRequestError("%s contains %d jobs; name one file", fileOrName, len(jobs))
	}
	return jobs[0], nil
}

func (service *Service) findJobFile(ctx context.Context, name string, statErr error) (string, error) {
	if strings.ContainsAny(name, `./\`) {
		return "", fmt.Errorf("%s: %w", name, errors.Unwrap(statErr))
	}
	name = strings.TrimPrefix(name, string(model.KindJob)+":")
	stored, err := service.loadStoredJobs()
	if err != nil {
		return "", err
	}
	var l jobLoader
	if entry := stored[name]; entry != nil {
		l.loadFile(entry.Definition.Job.Path, true)
	}
	l.loadDirectory(ctx, service.Dir, true)
	if i := slices.IndexFunc(l.jobs, func(j *Job) bool { return j.Name == name }); i >= 0 {
		return l.jobs[i].Path, nil
	} else if len(l.problems) > 0 && stored[name] != nil {
		return "", l.problems[0]
	}
	return "", newRequestError("%q is neither a file nor the name of a job; `riffle job list` lists them", name)
}

// readCatalog calls read with the catalog open. It returns corruption of the store as an error.
func (service *Service) readCatalog[T any](read func(*catalog.Catalog) (T, error)) (result T, err error) {
	err = integrity.RunGuarded(func() error {
		c, err := service.Graph.Open()
		if err != nil {
			return err
		}
		defer c.Close()
		result, err = read(c)
		return err
	})
	return result, err
}

func (service *Service) loadStoredJobs() (map[string]*jobfile.JobState, error) {
	return service.readCatalog(lookup.ListJobs)
}

// loadStoredJobFiles loads the file of each job in the graph. It skips a name that l already has, because that file is
// another copy of the job.
func (service *Service) loadStoredJobFiles(l *jobLoader) error {
	stored, err := service.loadStoredJobs()
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		path := stored[name].Definition.Job.Path
		if _, err := os.Stat(path); err == nil && !l.hasJob(name) {
			l.loadFile(path, true)
		}
	}
	return err
}

// DescribeMissingJobs returns a warning for each job in the graph that is absent from loaded because its file no longer exists.
func (service *Service) DescribeMissingJobs(loaded []*Job) (notes []string) {
	stored, _ := service.loadStoredJobs() // LoadJobs has already returned any error to the caller
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		path := stored[name].Definition.Job.Path
		if _, err := os.Stat(path); err != nil && !slices.ContainsFunc(loaded, func(j *Job) bool { return j.Name == name }) {
			notes = append(notes, fmt.Sprintf("%s is left out, since its file %s does not exist; if it has moved, run `riffle import` on its directory", name, path))
		}
	}
	return notes
}

// loadWithNeighbors returns jobs followed by their neighbors: the other jobs in the same directories, in Dir and in the
// graph.
func (service *Service) loadWithNeighbors(ctx context.Context, jobs []*Job) (loaded []*Job, loadProblems []Problem, err error) {
	l, directories := jobLoader{jobs: slices.Clone(jobs)}, map[string]bool{}
	for _, job := range jobs {
		l.markVisited(job.Path)
		if job.Path == "" {
			directories[service.Dir] = true
		} else {
			directories[filepath.Dir(job.Path)] = true
		}
	}
	for _, directory := range slices.Sorted(maps.Keys(directories)) {
		l.loadDirectory(ctx, directory, false)
	}
	l.skipsDuplicateNames = true
	l.loadDirectory(ctx, service.Dir, true)
	err = service.loadStoredJobFiles(&l)
	return l.jobs, l.problems, err
}
