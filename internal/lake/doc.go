// Package lake reads a graph that is too large for one machine directly from Parquet files in a directory or on S3.
// docs/internals/lake-format.md describes the format.
//
//	l, err := lake.Open(ctx, "s3://bucket/graph", os.Getenv)
//	nodes, err := l.ReadNodes(ctx, ids) // nil for a node that does not exist
//	page, err := l.ReadEdges(ctx, lake.EdgeQuery{ID: id, Direction: lake.Outgoing})
//	pages, err := l.ReadFrontier(ctx, queries) // in parallel
//	sample, err := l.SampleNodes(ctx, lake.SampleCriteria{}, lake.SampleOptions{Count: 10, Seed: 1})
//
// A node's own row and its edges in both directions are stored contiguously, so one request fetches them all, and an
// EdgePage includes its Node. A traversal is fastest with one ReadFrontier call for each hop, which may mix
// directions. Data that cannot be read causes an error, never an empty result.
//
// Package build creates lakes with Spark, and package laketest creates small ones without it.
package lake
