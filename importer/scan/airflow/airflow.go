// Package airflow reads DAGs, tasks, runs and assets from Airflow's REST API,
// under the ids that its OpenLineage events give them.
package airflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/importer/format/openlineage"
	"riffle/model"
)

type dag struct {
	ID                   string `json:"dag_id"`
	DisplayName          string `json:"dag_display_name"`
	Description          string
	Owners               []string
	Tags                 []struct{ Name string }
	FileLocation         string `json:"fileloc"`
	IsPaused             bool   `json:"is_paused"`
	HasImportErrors      bool   `json:"has_import_errors"`
	TimetableSummary     string `json:"timetable_summary"`
	TimetableDescription string `json:"timetable_description"`
	ScheduleInterval     struct {
		Value         string
		Days, Seconds int
	} `json:"schedule_interval"` // Airflow 2 only

	tasks        []task
	runs         []apiRun
	taskRuns     map[string][]model.Run // by task ID, newest first
	isUnloadable bool
}

type task struct {
	ID                string `json:"task_id"`
	Owner             string
	Doc               string   `json:"doc_md"`
	Operator          string   `json:"operator_name"`
	DownstreamTaskIDs []string `json:"downstream_task_ids"`
}

// serverScan holds the state of reading one server.
type serverScan struct {
	*apiClient
	builder   *model.Builder
	namespace string
}

// ScanServer returns the records of the DAGs for which isIncluded is true. source is the name of the source being built.
func ScanServer(ctx context.Context, address *connection.Address, env *importer.Env, source string, isIncluded func(dag string) bool) (*model.Builder, error) {
	c, err := connectAndAuthenticate(ctx, address)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(address.QueryParameter("namespace"), address.Getenv("AIRFLOW__OPENLINEAGE__NAMESPACE"), address.Getenv("OPENLINEAGE_NAMESPACE"), "default")
	s := &serverScan{c, new(model.Builder), namespace}
	dags, err := fetchAllPages[dag](ctx, c, "dags", "dags", "dag_id", 0)
	if err != nil {
		return nil, err
	}
	dags = slices.DeleteFunc(dags, func(d dag) bool { return !isIncluded(d.ID) })
	if err := s.checkNamespace(dags, env, source, address.String()); err != nil {
		return nil, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := range dags {
		group.Go(func() error { return s.fetchDAG(groupCtx, &dags[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range dags {
		s.addDAG(&dags[i])
	}
	return s.builder, s.readAssets(ctx, isIncluded)
}

// checkNamespace fails if another server's source has a DAG with the same namespace and name, since the two would
// become one node.
func (s *serverScan) checkNamespace(dags []dag, env *importer.Env, source, origin string) error {
	for _, other := range env.Sources {
		if other.Format != string(connection.Airflow) || other.Name == source || other.Path == origin {
			continue
		}
		for _, d := range dags {
			if _, exists := other.IDs.Search(string(openlineage.NewWorkflowID(s.namespace, d.ID))); exists {
				return fmt.Errorf("the source %s also has a DAG %s in the namespace %q; add ?namespace=NAME to the URL, or --source if it is the same server", other.Name, d.ID, s.namespace)
			}
		}
	}
	return nil
}

func (s *serverScan) fetchDAG(ctx context.Context, d *dag) error {
	var taskList struct{ Tasks []task } // this endpoint is not paginated
	err := s.getJSON(ctx, "dags/"+url.PathEscape(d.ID)+"/tasks", nil, &taskList)
	d.tasks, d.isUnloadable = taskList.Tasks, errors.Is(err, errNotFound)
	if d.isUnloadable {
		return nil
	} else if err != nil {
		return err
	}
	return s.fetchRuns(ctx, d)
}

func (d *dag) formatSchedule() string {
	if seconds := d.ScheduleInterval.Days*24*60*60 + d.ScheduleInterval.Seconds; seconds > 0 {
		return fmt.Sprintf("every %d s", seconds)
	}
	return cmp.Or(strings.TrimSuffix(d.TimetableSummary, "None"), d.ScheduleInterval.Value, d.TimetableDescription)
}

func (s *serverScan) newTaskID(dag, task string) model.ID {
	return openlineage.NewJobID(s.namespace, dag+"."+task)
}

func (s *serverScan) addDAG(d *dag) {
	n := model.Node{ID: openlineage.NewWorkflowID(s.namespace, d.ID), Name: d.ID, Description: d.Description, Location: openlineage.NewAirflowLocation(s.namespace)}
	if d.DisplayName != d.ID && d.DisplayName != "" {
		n.Aliases = []string{d.DisplayName}
	}
	for _, tag := range d.Tags {
		n.Tags = append(n.Tags, tag.Name)
	}
	slices.Sort(n.Tags)
	n.Props.SetText("schedule", d.formatSchedule())
	n.Props.SetText("file", d.FileLocation)
	if d.IsPaused {
		n.Props.SetBool("paused", true)
	}
	if d.HasImportErrors {
		n.Props.SetBool("import_errors", true)
	}
	if d.isUnloadable {
		s.builder.AddSkip(model.Skip{Location: d.ID, Reason: "the tasks of a DAG that the server could not load"})
	}
	var runs []model.Run
	for _, r := range d.runs {
		runs = append(runs, r.toModelRun())
	}
	page := s.baseURL.JoinPath("dags", d.ID)
	s.addNodeWithRuns(&n, page, strings.Join(d.Owners, ","), runs)
	for _, t := range d.tasks {
		job := model.Node{ID: s.newTaskID(d.ID, t.ID), Name: d.ID + "." + t.ID, Description: t.Doc, Location: openlineage.NewAirflowLocation(s.namespace)}
		job.Props.SetText("operator", t.Operator)
		link := page.JoinPath("tasks", t.ID)
		if s.apiVersion == "v1" {
			link = page.JoinPath("grid")
		}
		s.addNodeWithRuns(&job, link, t.Owner, d.taskRuns[t.ID])
		s.builder.AddLink(job.ID, model.RelPartOf, n.ID)
		for _, next := range t.DownstreamTaskIDs {
			s.builder.AddLink(job.ID, openlineage.RelPrecedes, s.newTaskID(d.ID, next))
		}
	}
}

// addNodeWithRuns adds the DAG or task n, with its owners and those of its runs that have started.
func (s *serverScan) addNodeWithRuns(n *model.Node, page *url.URL, owners string, runs []model.Run) {
	n.Props.SetText("namespace", s.namespace)
	n.Props.SetText(model.PropURL, page.String())
	runs = slices.DeleteFunc(runs, func(r model.Run) bool { return r.Status == "" })
	if len(runs) > 0 {
		n.Details, n.UpdatedAt = &model.Details{Runs: runs}, runs[0].LatestTime()
		n.Props.SetText(model.PropStatus, string(runs[0].Status))
	}
	s.builder.AddNode(n)
	for _, owner := range openlineage.ParseOwnerIDs(owners) {
		s.builder.AddLink(owner, model.RelOwns, n.ID)
	}
}
