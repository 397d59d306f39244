package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxCronCommandLength is the limit in Vixie cron and its derivatives.
const maxCronCommandLength = 998

// ExportCron returns crontab lines for jobs, and warnings for the user. Jobs that share a schedule and depend on each other
// get one line, which runs them in order.
func (service *Service) ExportCron(ctx context.Context, jobs []*Job, options ExportOptions) (crontab string, notes []string, err error) {
	scheduledJobs, err := service.resolveSchedules(ctx, jobs)
	if err != nil {
		return "", nil, err
	}
	var lines [][]*scheduledJob
	for _, job := range scheduledJobs {
		if !job.isRequested {
			continue
		} else if job.isManual() {
			notes = append(notes, job.Name+" has no schedule, so it gets no line")
			continue
		}
		var line []*scheduledJob
		lines = slices.DeleteFunc(lines, func(other []*scheduledJob) bool {
			shouldMerge := other[0].schedule.Equal(job.schedule) && slices.ContainsFunc(other, func(upstream *scheduledJob) bool { return job.dependsOn(upstream.plannedJob) })
			if shouldMerge {
				line = append(line, other...)
			}
			return shouldMerge
		})
		lines = append(lines, append(line, job))
		notes = append(notes, describeUnenforcedDependencies(scheduledJobs, job)...)
	}
	for _, line := range lines {
		text, err := formatCronLine(line, options)
		if err != nil {
			return "", nil, err
		}
		crontab += text
	}
	return crontab, notes, nil
}

// describeUnenforcedDependencies returns a warning for each dependency of job that the crontab cannot enforce.
func describeUnenforcedDependencies(scheduledJobs []*scheduledJob, job *scheduledJob) (notes []string) {
	for _, input := range listUpstreamJobs(scheduledJobs, job) {
		switch {
		case input.isManual() || input.isRequested && input.schedule.Equal(job.schedule):
		case job.schedule.FindLastMinute() <= input.schedule.FindFirstMinute():
			notes = append(notes, fmt.Sprintf("%s (%s) reads from %s (%s), which has not yet run for its date by then; give them one schedule, and export them together",
				job.Name, job.schedule, input.Name, input.schedule))
		default:
			notes = append(notes, fmt.Sprintf("%s reads from %s, and cron will not wait for that to succeed; with one schedule they would share a line", job.Name, input.Name))
		}
	}
	return notes
}

func formatCronLine(line []*scheduledJob, options ExportOptions) (string, error) {
	args := slices.Concat(options.Command, []string{"job", "run", "--quiet"})
	var names []string
	for _, job := range line {
		args, names = append(args, toAbsolutePath(job.Path)), append(names, job.Name)
	}
	for i, arg := range args {
		if strings.ContainsFunc(arg, unicode.IsControl) {
			return "", fmt.Errorf("a crontab cannot contain the path %q, which has a control character", arg)
		}
		args[i] = quoteForCron(arg)
	}
	command := strings.Join(args, " ")
	if len(command) > maxCronCommandLength {
		return "", fmt.Errorf("the line that runs %s in order is longer than the %d characters that cron allows; shorten their directory's path, or export to Airflow",
			strings.Join(names, ", "), maxCronCommandLength)
	}
	return fmt.Sprintf("# %s\n%s %s\n", strings.Join(names, ", then "), line[0].schedule, command), nil
}

// quoteForCron quotes text as one argument for cron and then the shell. Cron ends a command at an unescaped %, and some
// implementations collapse a doubled backslash, so a literal backslash is never followed by % or another backslash.
func quoteForCron(text string) string {
	const safeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if text != "" && strings.Trim(text, safeCharacters) == "" {
		return text
	}
	return "'" + strings.NewReplacer("'", `'\''`, `\`, `\''`, "%", `\%`).Replace(text) + "'"
}
