package jobs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"riffle/importer/format/jobfile"
	"riffle/model"
)

// BuildFilePath returns the path that SaveJob writes: job.Path, or a new file in Dir.
func (service *Service) BuildFilePath(job *Job) string {
	if job.Path != "" {
		return job.Path
	}
	return filepath.Join(service.Dir, job.Name+".toml")
}

// SaveJob checks job, writes its file and adds it to the graph. If CheckJobs has findings other than RuleUnverified, SaveJob
// returns them as Problems and writes nothing. A draft, which has no Path yet, never overwrites a file.
func (service *Service) SaveJob(ctx context.Context, job *Job) error {
	job.TrimSpace()
	if problems := service.ValidateJob(job); len(problems) > 0 {
		return Problems(problems)
	}
	result, err := service.CheckJobs(ctx, job)
	if err != nil {
		return err
	}
	if problems := slices.DeleteFunc(result.Findings, func(p Problem) bool { return p.Rule == RuleUnverified }); len(problems) > 0 {
		return Problems(problems)
	}
	path := service.BuildFilePath(job)
	if _, err := os.Lstat(path); err == nil && job.Path == "" {
		return Problems{job.NewProblem(jobfile.KeyName, "duplicate-name", "%s is there already", path)}
	} else if err := service.checkNameAvailable(job); err != nil {
		return err
	}
	text, err := job.Encode()
	if err == nil {
		err = writeFileAtomically(path, text)
	}
	if err != nil {
		return err
	}
	job.Path = path
	connections := service.newConnectionCache(true)
	defer connections.close()
	if err := service.Graph.CompactJobs(ctx, *connections.resolveJob(ctx, job)); err != nil {
		return fmt.Errorf("%s is saved, but is not in the graph: %w", path, err)
	}
	return nil
}

// SaveJobInDirectory is like SaveJob, but writes a draft to dir.
func (service *Service) SaveJobInDirectory(ctx context.Context, job *Job, dir string) error {
	scoped := *service
	scoped.Dir = dir
	return scoped.SaveJob(ctx, job)
}

// FormatOwner returns the value of a job's owner key that refers to the user with the given account.
func (service *Service) FormatOwner(account string) string {
	if account == "" || model.IsEmail(account) {
		return account
	}
	c, err := service.Graph.Open()
	if err != nil {
		return string(model.NewAccountID(account))
	}
	defer c.Close()
	if c.ResolveAuthor(account).IsKnown {
		return account
	}
	return string(model.NewAccountID(account))
}

// checkNameAvailable rejects a job whose name belongs to a job in another file, whose definition and run history it
// would take over.
func (service *Service) checkNameAvailable(job *Job) error {
	stored, err := service.loadStoredJobs()
	if entry := stored[job.Name]; entry != nil {
		other := entry.Definition.Job.Path
		if _, err := os.Stat(other); err == nil && resolvePath(other) != resolvePath(service.BuildFilePath(job)) {
			return Problems{job.NewProblem(jobfile.KeyName, "duplicate-name", "%s also has a job named %s", other, job.Name)}
		}
	}
	return err
}
