// Package jobfile reads and writes the TOML files that define jobs, computes their lineage,
// and stores the jobs and their runs as one source. Package jobs executes them.
package jobfile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"riffle/model"
	"riffle/model/redact"
)

// Job is the content of one job file. docs/reference/jobs.md describes each key.
type Job struct {
	Name        string `toml:"name" json:"name"`
	Description string `toml:"description,omitempty" json:"description,omitempty"`
	Owner       string `toml:"owner,omitempty" json:"owner,omitempty"`
	Workflow    string `toml:"workflow,omitempty" json:"workflow,omitempty"`
	Schedule    string `toml:"schedule,omitempty" json:"schedule,omitempty"`
	Priority    int    `toml:"priority,omitzero" json:"priority,omitempty"`
	Retries     *int   `toml:"retries,omitempty" json:"retries,omitempty"` // nil for DefaultRetries
	From        string `toml:"from" json:"from"`
	To          string `toml:"to,omitempty" json:"to,omitempty"`
	Target      string `toml:"target,omitempty" json:"target,omitempty"` // only a report may have none
	Partition   string `toml:"partition,omitempty" json:"partition,omitempty"`
	SQL         string `toml:"sql,omitempty" json:"sql"`
	Report      Report `toml:"report,omitempty" json:"report,omitzero"`

	Path     string         `toml:"-" json:"file,omitempty"` // empty for a draft
	keyLines map[string]int // line number by key
}

// Report configures publishing a job's result as a metric's time series. The zero value publishes nothing.
type Report struct {
	Metric    string `toml:"metric,omitempty" json:"metric"`
	Value     string `toml:"value,omitempty" json:"value"`               // the column that holds the number
	Day       string `toml:"day,omitempty" json:"day,omitempty"`         // the date column; defaults to the run date
	ShouldSum bool   `toml:"sum,omitempty" json:"sum,omitempty"`         // sum the rows that have the same date
	Company   *bool  `toml:"company,omitempty" json:"company,omitempty"` // false keeps it off the company metrics page
}

// The keys of a job file, as used in ValidationProblem.Key.
const (
	KeyName      = "name"
	KeyOwner     = "owner"
	KeyWorkflow  = "workflow"
	KeySchedule  = "schedule"
	KeyPriority  = "priority"
	KeyRetries   = "retries"
	KeyFrom      = "from"
	KeyTo        = "to"
	KeyTarget    = "target"
	KeyPartition = "partition"
	KeySQL       = "sql"
	KeyMetric    = "report.metric"
	KeyValue     = "report.value"
	KeyDay       = "report.day"
)

// Defaults and limits of job fields.
const (
	DefaultRetries = 2
	MaxRetries     = 100
	MaxPriority    = 1_000_000
	maxNameLength  = 100
)

// ID returns the id of the job's node.
func (j *Job) ID() model.ID { return model.NewID(model.KindJob, j.Name) }

// TargetConnection returns the name of the connection that holds the target.
func (j *Job) TargetConnection() string { return cmp.Or(j.To, j.From) }

// HasReport reports whether the job publishes a metric.
func (j *Job) HasReport() bool { return j.Report != Report{} }

// RetryCount returns how many times a scheduler should retry a failed run.
func (j *Job) RetryCount() int {
	if j.Retries == nil {
		return DefaultRetries
	}
	return *j.Retries
}

// ValidationProblem is a validation error at one key of a job file.
type ValidationProblem struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Job     string `json:"job,omitempty"`
	Key     string `json:"key,omitempty"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// FormatLocation returns file:line, omitting what is unknown.
func (p ValidationProblem) FormatLocation() string {
	if p.File == "" || p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

func (p ValidationProblem) Error() string {
	if p.File == "" {
		return p.Message
	}
	return p.FormatLocation() + ": " + p.Message
}

// NewProblem returns a ValidationProblem at the line of key, with secrets redacted from its message.
func (j *Job) NewProblem(key, rule, format string, args ...any) ValidationProblem {
	table, _, _ := strings.Cut(key, ".")
	line := cmp.Or(j.keyLines[key], j.keyLines[table], j.keyLines[KeyName], min(1, len(j.Path)))
	return ValidationProblem{File: j.Path, Line: line, Job: j.Name, Key: key, Rule: rule, Message: redact.Text(fmt.Sprintf(format, args...))}
}

// Validate checks the job's keys without consulting connections or other jobs. It returns at most one problem per key.
func (j *Job) Validate() (problems []ValidationProblem) {
	rejectIf := func(isInvalid bool, key, format string, args ...any) {
		if isInvalid {
			problems = append(problems, j.NewProblem(key, "key", format, args...))
		}
	}
	const invalidNameFormat = "a %s has up to %d letters, digits, _ and -, and does not start with -"
	rejectIf(j.Name == "", KeyName, "the job has no name")
	rejectIf(j.Name != "" && !isValidName(j.Name), KeyName, invalidNameFormat, "job's name", maxNameLength)
	rejectIf(j.Workflow != "" && !isValidName(j.Workflow), KeyWorkflow, invalidNameFormat, "workflow's name", maxNameLength)
	rejectIf(strings.ContainsFunc(j.Owner, unicode.IsControl) || j.Owner == "user:" || j.Owner == "group:", KeyOwner, "the owner must be a team or a person, on one line")
	if _, err := ParseSchedule(j.Schedule); j.Schedule != "" && err != nil {
		problems = append(problems, j.NewProblem(KeySchedule, "schedule", "%v", err))
	}
	rejectIf(j.Priority < -MaxPriority || j.Priority > MaxPriority, KeyPriority, "priority must be from %d to %d, not %d", -MaxPriority, MaxPriority, j.Priority)
	rejectIf(j.RetryCount() < 0 || j.RetryCount() > MaxRetries, KeyRetries, "retries must be from 0 to %d, not %d", MaxRetries, j.RetryCount())
	const urlFormat = "%s must be the name of a configured connection, not a URL"
	rejectIf(j.From == "", KeyFrom, "from must name the connection that the query runs on")
	rejectIf(strings.Contains(j.From, ":"), KeyFrom, urlFormat, KeyFrom)
	rejectIf(strings.Contains(j.To, ":"), KeyTo, urlFormat, KeyTo)
	rejectIf(j.Target == "" && !j.HasReport(), KeyTarget, "the job needs a target table, a report, or both")
	name, err := model.Platform("").ParseName(j.Target)
	rejectIf(j.Target != "" && (err != nil || len(name) > 3), KeyTarget, "%q is not a valid table name; put double quotes around any part that contains spaces", j.Target)
	rejectIf(strings.TrimSpace(j.SQL) == "", KeySQL, "the job has no sql")
	rejectIf(j.HasReport() && j.Report.Metric == "", KeyMetric, "the report needs a metric to publish to")
	rejectIf(j.HasReport() && j.Report.Value == "", KeyValue, "the report needs a value: the column that holds its number")
	return problems
}

// isValidName reports whether text is safe as a file name, a command argument and an Airflow ID.
func isValidName(text string) bool {
	return len([]rune(text)) <= maxNameLength && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}
