package jobs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/importer/sql/sqlimport"
	"riffle/internal/catalog"
	"riffle/internal/jobs/lookup"
	"riffle/internal/jobs/query"
	"riffle/internal/jobs/transfer"
)

// CheckResult is the result of CheckJobs.
type CheckResult struct {
	JobCount int       `json:"jobs"`
	Findings []Problem `json:"findings"`
	Notes    []string  `json:"notes,omitempty"` // the unreachable connections, for which the graph was used instead
}

// RuleUnverified is the rule of a finding that neither a server nor the graph could verify.
const RuleUnverified = "unverified"

// CheckJobs finds every problem that would prevent jobs from running, alone or with their neighbors. It queries the
// reachable servers, and uses the graph for the rest. It reads no rows, and changes nothing.
func (service *Service) CheckJobs(ctx context.Context, jobs ...*Job) (*CheckResult, error) {
	neighbors, _, err := service.loadWithNeighbors(ctx, jobs)
	if err != nil {
		return nil, err
	}
	return service.readCatalog(func(c *catalog.Catalog) (*CheckResult, error) {
		return service.checkJobs(ctx, c, jobs, neighbors), ctx.Err()
	})
}

// checkJobs checks jobs, which must be the first elements of neighbors.
func (service *Service) checkJobs(ctx context.Context, c *catalog.Catalog, jobs, neighbors []*Job) *CheckResult {
	connections := service.newConnectionCache(true)
	defer connections.close()
	for _, job := range jobs {
		connections.resolveJob(ctx, job)
	}
	connectionNames := slices.Sorted(maps.Keys(connections.byName))
	checker := jobChecker{Service: service, knownTables: lookup.NewKnownTables(c), probeErrors: map[string]error{}}
	for _, job := range buildPlan(ctx, connections, c, checker.knownTables, neighbors)[:len(jobs)] {
		checker.probeInputs(ctx, job)
	}
	checker.plannedJobs = buildPlan(ctx, connections, c, checker.knownTables, neighbors) // plan again, with the columns that the servers reported
	result := &CheckResult{JobCount: len(jobs), Findings: []Problem{}}
	for _, job := range checker.plannedJobs[:len(jobs)] {
		found := append(checker.checkJob(ctx, job), findConflicts([]*plannedJob{job}, checker.plannedJobs)...)
		slices.SortStableFunc(found, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
		result.Findings = append(result.Findings, found...)
	}
	for _, name := range connectionNames {
		_, isConfigured := service.Connections[name]
		if conn := connections.byName[name]; isConfigured && conn.connectErr != nil && slices.ContainsFunc(jobs, func(j *Job) bool { return j.From == name || !conn.isSQLite() }) {
			result.Notes = append(result.Notes, fmt.Sprintf("%s did not answer, so only the graph was asked (%v)", name, conn.connectErr))
		}
	}
	return result
}

type jobChecker struct {
	*Service
	knownTables *sqlimport.ColumnCatalog
	plannedJobs []*plannedJob
	probeErrors map[string]error // by buildTableKey; nil if the table is readable
}

func (checker *jobChecker) probeInputs(ctx context.Context, job *plannedJob) {
	for _, input := range job.lineage.Inputs {
		key := job.from.buildTableKey(input.Table.ID)
		if _, done := checker.probeErrors[key]; done || job.from.reader == nil {
			continue
		}
		columns, name, err := job.from.describeTable(ctx, input.Table.ID)
		checker.probeErrors[key] = err
		if err == nil {
			checker.knownTables.DefineTable(job.from.info.Location, name, columns)
		}
	}
}

func (checker *jobChecker) checkJob(ctx context.Context, job *plannedJob) []Problem {
	problems := checker.ValidateJob(job.Job)
	if slices.ContainsFunc(problems, func(p Problem) bool { return p.Key == jobfile.KeySQL || p.Key == jobfile.KeyFrom }) {
		return problems
	}
	columns, found := checker.resolveResultColumns(ctx, job)
	problems = append(problems, found...)
	if len(found) > 0 {
		return problems
	}
	problems = append(problems, findMissingColumns(job.Job, columns)...)
	names := sqlimport.ExtractColumnNames(job.lineage.Columns) // from the lineage, because SQLite renames a duplicate column
	for i, name := range names {
		if job.Target != "" && slices.Index(names, name) < i {
			return append(problems, job.NewProblem(jobfile.KeySQL, "sql", "the query returns two columns named %s; rename one with AS", name))
		}
	}
	if job.to.reader == nil || job.lineage.Target.ID == "" || job.to.address.Kind == connection.Trino {
		return problems
	}
	table, err := transfer.InspectTable(ctx, job.to.address, job.Target)
	err = cmp.Or(err, table.UnwritableReason)
	if err != nil {
		return append(problems, job.NewProblem(jobfile.KeyTarget, "target", "%v", err))
	}
	for _, column := range columns {
		if table.Exists && !slices.ContainsFunc(table.Columns, func(c transfer.Column) bool { return strings.EqualFold(c.Name, column) }) {
			problems = append(problems, job.NewProblem(jobfile.KeyTarget, "unknown-column", "the query returns %s, but the table %s has no such column", column, job.Target))
		}
	}
	return problems
}

// resolveResultColumns returns the columns of a job's query, or the problems that prevent it from running.
func (checker *jobChecker) resolveResultColumns(ctx context.Context, job *plannedJob) ([]string, []Problem) {
	if job.from.reader == nil {
		return checker.checkByLineage(job)
	}
	statement, err := query.Parse(job.from.address.Kind, job.SQL)
	var columns []string
	if err == nil {
		columns, err = job.from.describeQuery(ctx, statement.Text, DefaultDay(checker.Now()).Time())
	}
	if err == nil && job.from.isSQLite() { // SQLite treats an unknown double-quoted name as a string
		return columns, checker.findUnknownColumns(job, func(name string) bool { return strings.Contains(job.SQL, `"`+name+`"`) })
	} else if err == nil {
		return columns, nil
	}
	columns, problems := checker.checkByLineage(job)
	hasMissingInput := slices.ContainsFunc(job.lineage.Inputs, func(input jobfile.Input) bool {
		return checker.probeErrors[job.from.buildTableKey(input.Table.ID)] != nil
	})
	if !hasMissingInput && (len(problems) == 0 || problems[0].Rule == RuleUnverified) {
		return nil, []Problem{job.NewProblem(jobfile.KeySQL, "sql", "%s refuses the query: %v", job.From, err)}
	}
	return columns, problems
}

// checkByLineage checks a query using only its lineage, for a server that is unreachable or lacks a table that another
// job will create.
func (checker *jobChecker) checkByLineage(job *plannedJob) (columns []string, problems []Problem) {
	addProblem := func(rule, format string, args ...any) {
		problems = append(problems, job.NewProblem(jobfile.KeySQL, rule, format, args...))
	}
	for _, input := range job.lineage.Inputs {
		key := job.from.buildTableKey(input.Table.ID)
		hasWriter := slices.ContainsFunc(checker.plannedJobs, func(other *plannedJob) bool { return other != job && other.targetKey == key })
		switch probeErr := checker.probeErrors[key]; {
		case probeErr != nil && key == job.targetKey:
			addProblem("unknown-table", "the query reads its own target, %s, which does not exist yet; create that table first", input.Table.Name)
		case probeErr != nil && !hasWriter:
			addProblem("unknown-table", "%s has no table %s that it can read, and no job writes it (%v)", job.From, input.Table.Name, probeErr)
		case !input.HasKnownColumns && hasWriter:
			addProblem(RuleUnverified, "the columns of %s are not known until its job has run", input.Table.Name)
		case !input.HasKnownColumns:
			addProblem(RuleUnverified, "the graph has no table %s with its columns, and %s did not answer", input.Table.Name, job.From)
		}
	}
	if len(problems) == 0 {
		problems = checker.findUnknownColumns(job, func(string) bool { return true })
	}
	for _, issue := range job.lineage.Issues {
		if len(problems) == 0 {
			addProblem(RuleUnverified, "the query cannot be checked until %s can run it: %s", job.From, issue.Reason)
		}
	}
	return sqlimport.ExtractColumnNames(job.lineage.Columns), problems
}

func (checker *jobChecker) findUnknownColumns(job *plannedJob, shouldReport func(name string) bool) (problems []Problem) {
	var unknown []string
	for _, issue := range job.lineage.Issues {
		if name, ok := issue.ExtractUnknownColumn(); ok {
			unknown = append(unknown, name)
		}
	}
	var tables []string
	for _, input := range job.lineage.Inputs {
		tables = append(tables, input.Table.Name)
		for _, pair := range slices.Concat(input.Edge.Columns, input.Edge.IndirectColumns) {
			if input.HasKnownColumns && pair.From != "*" && findColumn(input.Columns, pair.From) < 0 {
				unknown = append(unknown, pair.From)
			}
		}
	}
	slices.Sort(unknown)
	for _, name := range slices.Compact(unknown) {
		if shouldReport(name) {
			problems = append(problems, job.NewProblem(jobfile.KeySQL, "unknown-column", "there is no column %s in %s", name, cmp.Or(strings.Join(tables, " or "), "the query")))
		}
	}
	return problems
}

// findMissingColumns returns a problem for each job key that names a column absent from columns.
func findMissingColumns(job *Job, columns []string) (problems []Problem) {
	for _, reference := range [][2]string{{jobfile.KeyPartition, job.Partition}, {jobfile.KeyValue, job.Report.Value}, {jobfile.KeyDay, job.Report.Day}} {
		switch key, column := reference[0], reference[1]; {
		case column == "" || findColumn(columns, column) >= 0:
		case columns == nil:
			problems = append(problems, job.NewProblem(key, RuleUnverified, "it is not known whether the query returns %s; give each of its columns a name", column))
		default:
			problems = append(problems, job.NewProblem(key, "unknown-column", "the query returns no column %s, only %s", column, strings.Join(columns, ", ")))
		}
	}
	return problems
}

// findColumn returns the index of name in columns, preferring an exact match to a case-insensitive one, or -1.
func findColumn(columns []string, name string) int {
	if i := slices.Index(columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, strings.Trim(name, "\"`")) })
}
