package jobs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/internal/jobs/query"
)

// ValidateJob checks job against the configuration, and returns at most one problem per key. It does not connect to a
// server, so a form can call it on every keystroke.
func (service *Service) ValidateJob(job *Job) []Problem {
	problems := job.Validate()
	addProblem := func(p Problem) {
		if !slices.ContainsFunc(problems, func(other Problem) bool { return other.Key == p.Key }) {
			problems = append(problems, p)
		}
	}
	validateConnection := func(key, name string) connection.Kind {
		if _, isConfigured := service.Connections[name]; !isConfigured {
			configuredNames := cmp.Or(strings.Join(slices.Sorted(maps.Keys(service.Connections)), ", "), "none; add [connections."+name+"] with a url")
			addProblem(job.NewProblem(key, "connection", "no connection is named %q; the configuration has %s", name, configuredNames))
		}
		kind := jobfile.ResolveConnection(service.Connections, name, service.Getenv).Kind
		if kind != "" && !query.IsSupported(kind) {
			addProblem(job.NewProblem(key, "connection", "%s is not a database that a job can use", name))
			return ""
		}
		return kind
	}
	from := validateConnection(jobfile.KeyFrom, job.From)
	to := from
	if job.To != "" {
		to = validateConnection(jobfile.KeyTo, job.To)
	}
	if to == connection.Trino && job.Target != "" {
		addProblem(job.NewProblem(jobfile.KeyTo, "connection", "riffle only reads from Trino; set the key %q to a writable connection", jobfile.KeyTo))
	}
	if from == "" {
		return problems
	}
	if statement, err := query.Parse(from, job.SQL); err != nil {
		addProblem(job.NewProblem(jobfile.KeySQL, "sql", "in the SQL, %v", err))
	} else if job.Partition != "" && !statement.UsesDate() {
		addProblem(job.NewProblem(jobfile.KeyPartition, "partition", "a run writes one day, but the query never uses :ds; add something like: where %s = :ds", job.Partition))
	}
	return problems
}
