package airflow

import (
	"context"
	"strings"

	"riffle/importer"
	"riffle/importer/format/openlineage"
	"riffle/model"
	"riffle/model/redact"
)

// relTriggers is the relation from an asset to a DAG that is scheduled on it, which need not read it.
const relTriggers model.Rel = "triggers"

// asset is data that tasks declare as an inlet or an outlet. Airflow 2 calls it a dataset.
type asset struct {
	URI           string
	Producers     []taskReference `json:"producing_tasks"`
	Consumers     []taskReference `json:"consuming_tasks"`
	ScheduledDAGs []taskReference `json:"scheduled_dags"`
	ConsumingDAGs []taskReference `json:"consuming_dags"` // Airflow 2 only
}

type taskReference struct {
	DAGID  string `json:"dag_id"`
	TaskID string `json:"task_id"`
}

func (s *serverScan) readAssets(ctx context.Context, isIncluded func(dag string) bool) error {
	collection := "assets"
	if s.apiVersion == "v1" {
		collection = "datasets"
	}
	assets, err := fetchAllPages[asset](ctx, s.apiClient, collection, collection, "id", 0)
	if err != nil { // old servers have no assets, and the user may lack permission
		s.builder.AddSkip(model.Skip{Location: s.baseURL.String(), Reason: "assets that could not be read", Text: err.Error()})
		return ctx.Err()
	}
	for _, a := range assets {
		n := s.newAssetNode(a.URI)
		linkReferences := func(references []taskReference, addEdge func(r taskReference)) {
			for _, r := range references {
				if isIncluded(r.DAGID) {
					s.builder.AddNode(&n)
					addEdge(r)
				}
			}
		}
		linkReferences(a.Producers, func(r taskReference) { s.builder.AddLink(s.newTaskID(r.DAGID, r.TaskID), model.RelFeeds, n.ID) })
		linkReferences(a.Consumers, func(r taskReference) { s.builder.AddLink(n.ID, model.RelFeeds, s.newTaskID(r.DAGID, r.TaskID)) })
		linkReferences(append(a.ScheduledDAGs, a.ConsumingDAGs...), func(r taskReference) {
			s.builder.AddLink(n.ID, relTriggers, openlineage.NewWorkflowID(s.namespace, r.DAGID))
		})
	}
	return nil
}

// newAssetNode returns the node for an asset, with the ID that OpenLineage would give it. A table's URI is
// scheme://server/database/schema/table.
func (s *serverScan) newAssetNode(uri string) model.Node {
	uri, _, _ = strings.Cut(redact.URLs(uri), "?")
	scheme, rest, isURL := strings.Cut(uri, "://")
	server, path, _ := strings.Cut(strings.TrimSuffix(rest, "/"), "/")
	switch model.ParsePlatform(scheme) {
	case "bigquery":
		return openlineage.NewDatasetNode(scheme, server+"."+strings.ReplaceAll(path, "/", "."))
	case "postgres", "redshift", "mysql", "trino", "snowflake", "mssql", "hive":
		path = strings.ReplaceAll(path, "/", ".")
	case "s3", "s3a", "gs", "gcs", "abfs", "abfss", "hdfs", "file", "kafka":
	default:
		isURL = false
	}
	if !isURL || path == "" {
		return model.Node{ID: model.NewID(importer.KindDataset, s.namespace+"/"+uri), Priority: model.PriorityDescription, Name: uri}
	}
	return openlineage.NewDatasetNode(scheme+"://"+server, path)
}
