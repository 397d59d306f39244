package openlineage

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/model"
)

// readRunFacets stores the information in a run's facets about its job and related jobs.
func (r *eventReader) readRunFacets(name entityRef, facets *fastjson.Value, eventTime timestamp) {
	job := r.ensureEntity(name)
	r.readFacets(job, facets.GetObject(), eventTime, findRunFacetReader)
	if parent := cmp.Or(getObject(facets, "parent"), getObject(facets, "parentRun")); hasQualifiedName(parent.Get("job")) {
		parentJob := r.internRef(jobPrefix, parent.Get("job"))
		r.setParent(name, parentJob, parentFacetKey, eventTime)
		if root := parent.Get("root", "job"); hasQualifiedName(root) {
			r.setParent(parentJob, r.internRef(jobPrefix, root), "root", eventTime)
		}
	}
	if airflow := getObject(facets, "airflow"); airflow != nil {
		r.readAirflowTask(name, airflow, eventTime)
	}
	if dag := getObject(facets, "airflowDagRun", "dag"); dag != nil {
		job.setFacet("dag", newFacetData(dag, eventTime, readDAG))
	}
	namespace, dag := name.splitName()
	facets.GetObject(taskStateFacetKey, "tasksState").Visit(func(task []byte, state *fastjson.Value) {
		r.ensureEntity(newRef(jobPrefix, namespace, dag+"."+string(task))).setFacet(taskStateFacetKey, &facetData{EventTime: eventTime, Text: getText(state)})
	})
}

func (r *eventReader) setParent(child, parent entityRef, facet string, eventTime timestamp) {
	if child == parent { // Spark names some actions after their application
		return
	}
	r.ensureEntity(parent)
	if old := r.ensureEntity(child).Facets[facet]; old != nil && len(old.Links) == 1 && old.Links[0].To == parent {
		old.EventTime = max(old.EventTime, eventTime)
	} else {
		r.ensureEntity(child).setFacet(facet, &facetData{EventTime: eventTime, Links: []entityLink{{Type: string(model.RelPartOf), To: parent}}})
	}
}

// RelPrecedes is the relation from a task to one that runs after it. It implies no data flow, so it is not lineage.
const RelPrecedes = "precedes"

func findRunFacetReader(name []byte) facetReader {
	switch string(name) {
	case "test":
		return readTestRun
	case "extractionError":
		return func(f *facetData, v *fastjson.Value) {
			for _, extractionError := range v.GetArray("errors") {
				f.Unresolved = append(f.Unresolved, sanitizeMessage("its producer could not work out its lineage: "+getText(extractionError, "errorMessage")))
			}
		}
	case "jobDependencies":
		return func(f *facetData, v *fastjson.Value) {
			for _, before := range v.GetArray("upstream") {
				if hasQualifiedName(before.Get("job")) {
					f.Links = append(f.Links, entityLink{From: parseRef(jobPrefix, before.Get("job")), Type: RelPrecedes})
				}
			}
			for _, after := range v.GetArray("downstream") {
				if hasQualifiedName(after.Get("job")) {
					f.Links = append(f.Links, entityLink{Type: RelPrecedes, To: parseRef(jobPrefix, after.Get("job"))})
				}
			}
		}
	}
	return nil
}

// readAirflowTask also describes the task's DAG, of which older versions of Airflow send no events.
func (r *eventReader) readAirflowTask(name entityRef, airflow *fastjson.Value, eventTime timestamp) {
	task := &facetData{EventTime: eventTime}
	task.addOwners(getText(airflow, "task", "owner"), "")
	task.setText("operator", getText(airflow, "task", "operator_class"))
	task.setText(model.PropURL, getText(airflow, "taskInstance", "log_url"))
	r.ensureEntity(name).setFacet("task", task)
	if id := getText(airflow, "dag", "dag_id"); id != "" {
		namespace, _ := name.splitName()
		dag := newRef(jobPrefix, namespace, id)
		r.ensureEntity(dag).setFacet("dag", newFacetData(airflow.Get("dag"), eventTime, readDAG))
		r.setParent(name, dag, "root", eventTime)
	}
}

func readDAG(f *facetData, dag *fastjson.Value) {
	f.Description = getText(dag, "description")
	f.addOwners(getText(dag, "owner"), "")
	f.setText("file", getText(dag, "fileloc"))
	schedule := cmp.Or(getText(dag, "timetable", "expression"), getText(dag, "schedule_interval"), getText(dag, "timetable_summary"))
	if seconds := dag.GetFloat64("timetable", "delta"); schedule == "" && seconds > 0 {
		schedule = "every " + strconv.FormatFloat(seconds, 'f', -1, 64) + " s"
	}
	if schedule != "None" {
		f.setText("schedule", schedule)
	}
	for _, tag := range dag.GetArray("tags") {
		f.Tags = append(f.Tags, getText(tag))
	}
	for tag := range strings.SplitSeq(getText(dag, "tags"), ",") { // a list as Python prints it
		tag = strings.Trim(tag, `[]{}'" `)
		if tag != "" && tag != "set()" {
			f.Tags = append(f.Tags, tag)
		}
	}
}

// readTasks keeps a DAG's tasks and their order, by the tasks' short names.
func readTasks(f *facetData, v *fastjson.Value) {
	v.GetObject("tasks").Visit(func(id []byte, task *fastjson.Value) {
		f.Links = append(f.Links, entityLink{From: entityRef(id), Type: string(model.RelPartOf)})
		for _, next := range task.GetArray("downstream_task_ids") {
			f.Links = append(f.Links, entityLink{From: entityRef(id), Type: RelPrecedes, To: entityRef(getText(next))})
		}
	})
}
