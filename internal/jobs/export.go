package jobs

import (
	"cmp"
	"context"
	"slices"

	"riffle/importer/format/jobfile"
)

// ExportOptions configures how a scheduler invokes riffle.
type ExportOptions struct {
	Command  []string // the program, and the flags that come before `job run`
	TimeZone string   // the schedules' time zone, for Airflow; cron uses its host's
}

// scheduledJob is a job with its effective schedule: its own, or else the only schedule in its workflow.
type scheduledJob struct {
	*plannedJob
	schedule    jobfile.Schedule // the zero value if it only runs manually
	isRequested bool             // false for a neighbor
}

func (job *scheduledJob) workflowName() string { return cmp.Or(job.Workflow, job.Name) }

func (job *scheduledJob) isManual() bool { return job.schedule == jobfile.Schedule{} }

// resolveSchedules returns jobs and their neighbors in dependency order. It returns Problems if one of jobs, or any job
// in the same workflow, is invalid.
func (service *Service) resolveSchedules(ctx context.Context, jobs []*Job) (scheduledJobs []*scheduledJob, err error) {
	neighbors, _, err := service.loadWithNeighbors(ctx, jobs)
	if err != nil {
		return nil, err
	}
	connections := service.newConnectionCache(true) // connect, because only the server can tell that two connections are the same database
	defer connections.close()
	planned, err := service.planJobs(ctx, connections, neighbors)
	if err != nil {
		return nil, err
	}
	var problems Problems
	for i, job := range planned {
		if i < len(jobs) || job.Workflow != "" && slices.ContainsFunc(jobs, func(j *Job) bool { return j.Workflow == job.Workflow }) {
			problems = slices.Concat(problems, service.ValidateJob(job.Job), findConflicts([]*plannedJob{job}, planned))
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	for _, job := range sortTopologically(planned) {
		schedule, _ := jobfile.ParseSchedule(job.Schedule) // an empty schedule yields the zero value
		scheduledJobs = append(scheduledJobs, &scheduledJob{job, schedule, slices.Contains(jobs, job.Job)})
	}
	for _, job := range scheduledJobs {
		if schedules := listWorkflowSchedules(scheduledJobs, job.workflowName()); job.Schedule == "" && len(schedules) == 1 {
			job.schedule = schedules[0]
		}
	}
	return scheduledJobs, nil
}

// listWorkflowSchedules returns the distinct schedules of the jobs in workflow.
func listWorkflowSchedules(scheduledJobs []*scheduledJob, workflow string) (schedules []jobfile.Schedule) {
	for _, job := range scheduledJobs {
		if job.workflowName() == workflow && !job.isManual() && !slices.ContainsFunc(schedules, job.schedule.Equal) {
			schedules = append(schedules, job.schedule)
		}
	}
	return schedules
}

// listUpstreamJobs returns the jobs whose targets job reads.
func listUpstreamJobs(scheduledJobs []*scheduledJob, job *scheduledJob) []*scheduledJob {
	return slices.DeleteFunc(slices.Clone(scheduledJobs), func(other *scheduledJob) bool { return !slices.Contains(job.upstreamJobs, other.plannedJob) })
}
