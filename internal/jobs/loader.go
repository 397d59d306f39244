package jobs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/format/jobfile"
)

// jobLoader reads job files, each at most once.
type jobLoader struct {
	jobs                []*Job
	problems            []Problem
	visitedPaths        map[string]bool
	skipsDuplicateNames bool
}

func (l *jobLoader) hasJob(name string) bool {
	return slices.ContainsFunc(l.jobs, func(j *Job) bool { return j.Name == name })
}

// markVisited records path as visited, and reports whether this is its first visit.
func (l *jobLoader) markVisited(path string) bool {
	if l.visitedPaths == nil {
		l.visitedPaths = map[string]bool{}
	}
	path = resolvePath(path)
	defer func() { l.visitedPaths[path] = true }()
	return !l.visitedPaths[path]
}

// loadDirectory loads the job files in dir, and returns how many it found. A missing directory has none.
func (l *jobLoader) loadDirectory(ctx context.Context, dir string, recursive bool) (fileCount int) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		l.problems = append(l.problems, Problem{File: dir, Rule: "file", Message: errors.Unwrap(err).Error()})
		return 1
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case ctx.Err() != nil, strings.HasPrefix(entry.Name(), "."), entry.Name() == "node_modules":
		case entry.IsDir() && recursive:
			fileCount += l.loadDirectory(ctx, path, true)
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".toml") && l.loadFile(path, false):
			fileCount++
		}
	}
	return fileCount
}

// loadFile loads path, and reports whether it is a job file. If isExplicit is set, it is treated as one regardless of
// its content.
func (l *jobLoader) loadFile(path string, isExplicit bool) bool {
	f, err := importer.OpenPath(path, nil)
	var text []byte
	if err == nil {
		text, err = f.ReadAll()
	}
	if err == nil && !isExplicit && !jobfile.HasJobKeys(text) {
		return false
	} else if !l.markVisited(path) {
		return true
	}
	var job *Job
	if err == nil {
		job, err = jobfile.ParseJob(path, text)
	}
	if problem, ok := errors.AsType[Problem](err); ok {
		l.problems = append(l.problems, problem)
	} else if err != nil {
		l.problems = append(l.problems, Problem{File: path, Rule: "file", Message: strings.TrimPrefix(err.Error(), path+": ")})
	} else if !l.skipsDuplicateNames || !l.hasJob(job.Name) {
		l.jobs = append(l.jobs, job)
	}
	return true
}
