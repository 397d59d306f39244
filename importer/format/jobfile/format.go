package jobfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/model"
)

// FormatName is the name of the format, and the default name of the source that holds jobs.
const FormatName = "jobs"

// Format returns the importer format for job files, which resolves table names through connections. An import adds to
// the stored jobs, and removes each stored job whose file was deleted from an imported directory.
func Format(connections connection.Connections) importer.Format {
	return importer.Format{
		Name: FormatName, Recognize: RecognizeFile,
		GroupFiles: func(files []*importer.File) [][]*importer.File { return [][]*importer.File{files} },
		Read: func(_ context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			return importJobFiles(batch, env, connections)
		},
	}
}

func importJobFiles(batch []*importer.File, env *importer.Env, connections connection.Connections) ([]*model.Source, error) {
	name := env.ResolveSourceName(ChooseSourceName(env.Sources), "")
	state, err := LoadState(env.FindSource(name))
	if err != nil {
		return nil, batch[0].WrapReadError(0, err)
	}
	var jobs []*Job
	filesByJob, roots := map[string]*importer.File{}, map[string]bool{}
	for _, f := range batch {
		job, err := readValidJob(f)
		if err != nil {
			return nil, err
		}
		if other := filesByJob[job.Name]; other != nil {
			return nil, f.Errorf(job.keyLines[KeyName], "%s also has a job named %s", other.Path, job.Name)
		}
		job.Path = f.AbsPath
		jobs, filesByJob[job.Name], roots[f.RootPath] = append(jobs, job), f, true
	}
	for root := range roots {
		rootPrefix := strings.TrimSuffix(root, string(filepath.Separator)) + string(filepath.Separator)
		state.RemoveMissingJobs(func(path string) bool {
			_, err := os.Stat(path)
			return strings.HasPrefix(path, rootPrefix) && errors.Is(err, os.ErrNotExist)
		})
	}
	for _, job := range jobs {
		state.DefineJob(ResolvedJob{*job, ResolveConnection(connections, job.From, os.Getenv), ResolveConnection(connections, job.TargetConnection(), os.Getenv)})
	}
	source, err := state.BuildSource(name, env.Sources)
	if err != nil {
		return nil, batch[0].WrapReadError(0, err)
	}
	return []*model.Source{source}, nil
}

func readValidJob(f *importer.File) (*Job, error) {
	job, err := ReadJob(f)
	if err == nil {
		if problems := job.Validate(); len(problems) > 0 {
			err = problems[0]
		}
	}
	if problem, ok := errors.AsType[ValidationProblem](err); ok {
		return nil, f.Errorf(problem.Line, "%s", problem.Message)
	}
	return job, err
}

// ChooseSourceName returns the name of the source that holds jobs: FormatName, or a qualified name if a source of another
// format already uses it.
func ChooseSourceName(sources []*model.Source) string {
	if existing := (&importer.Env{Sources: sources}).FindSource(FormatName); existing != nil && existing.Format != FormatName {
		return FormatName + ":" + FormatName
	}
	return FormatName
}
