// Package edgelist reads CSV files with one edge per row, including hand-typed ones.
package edgelist

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"riffle/importer"
	"riffle/importer/format/propgraph"
	"riffle/importer/tabular"
	"riffle/model"
)

// Format returns the edge list format. settings maps relationship types and labels to relations and kinds.
func Format(settings propgraph.Settings) importer.Format {
	return importer.Format{Name: "edge list", Recognize: recognizeFile,
		Read: func(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			return readEdgeList(ctx, batch[0], env, propgraph.NewMapping(settings))
		}}
}

type edgeReader struct {
	*tabular.Rows
	mapping *propgraph.Mapping
	// hasFlowDirection the header fixes the direction of data flow
	hasFlowDirection    bool
	isRelationAmbiguous bool // the relation column, such as "type", may hold a transfer method ("view", "copy") instead of a relation
	reportedTypes       map[string]bool
	sink                model.RecordSink
	isStreaming         bool // set by StreamEdges
	addedNodes          map[model.ID]bool
	cooccurrences       cooccurrenceBuffer
}

func readEdgeList(ctx context.Context, f *importer.File, env *importer.Env, mapping *propgraph.Mapping) ([]*model.Source, error) {
	var builder model.Builder
	if err := (&edgeReader{mapping: mapping, sink: &builder}).readFile(ctx, f); err != nil {
		return nil, err
	}
	return importer.FinalizeSource(env.NewSourceInfo(f), &builder)
}

func (r *edgeReader) readFile(ctx context.Context, f *importer.File) error {
	h, header, _ := findHeader(f)
	rows, err := h.buildLayout().Open(f)
	if err != nil {
		return err
	}
	defer rows.Close()
	r.Rows, r.hasFlowDirection, r.addedNodes, r.reportedTypes = rows, h.hasFlowDirection, map[model.ID]bool{}, map[string]bool{}
	r.isRelationAmbiguous = !slices.ContainsFunc(header.Headings, func(heading string) bool { return strings.HasPrefix(tabular.NormalizeKey(heading), "rel") })
	defer r.cooccurrences.flushTo(r.sink)
	return rows.ForEach(ctx, r.readRow)
}

func (r *edgeReader) readRow() error {
	if r.isStreaming {
		if err := r.validateStreamedRow(); err != nil {
			return err
		}
	}
	sources, targets := splitNames(r.CellText(fromColumn)), splitNames(r.CellText(toColumn))
	if len(sources)*len(targets) > tabular.MaxCells {
		return fmt.Errorf("the row joins %d names to %d, which is more than the limit of %d edges in a row", len(sources), len(targets), tabular.MaxCells)
	}
	for _, source := range sources {
		for _, target := range targets {
			if err := r.readEdge(source, target); err != nil {
				return err
			}
		}
	}
	return nil
}

// splitNames splits a cell such as "raw.a, raw.b" into names. A title or URL may contain a comma itself, so only plain
// names are split.
func splitNames(cell string) []string {
	if !strings.ContainsAny(cell, ",;") || strings.ContainsAny(cell, ":/\"`[") {
		return []string{cell}
	}
	names := strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(cell))
	if len(names) != 1+strings.Count(cell, ",")+strings.Count(cell, ";") {
		return []string{cell}
	}
	return names
}

func (r *edgeReader) readEdge(sourceText, targetText string) error {
	sourceKind, targetKind := r.mapping.InferEndpointKinds(r.CellText(relColumn))
	source, sourceColumn := r.parseEndpoint(fromColumn, sourceText, sourceKind)
	target, targetColumn := r.parseEndpoint(toColumn, targetText, targetKind)
	if r.CellText(fromColumn) == "" || r.CellText(toColumn) == "" {
		if isolatedID := cmp.Or(source.ID, target.ID); isolatedID != "" {
			r.sink.AddNode(&model.Node{ID: isolatedID, Name: source.Name + target.Name, Priority: model.PriorityMention})
		}
		r.skipRow("a row that lacks one of its ends")
		return nil
	}
	e, isIncluded := r.buildEdge(source.ID, target.ID)
	if !isIncluded || source.ID == "" || target.ID == "" {
		r.skipRow("a row that the configuration ignores")
		return nil
	}
	if relationship := r.CellText(relColumn); r.isRelationAmbiguous && e.Rel != model.RelFeeds && !r.mapping.IsKnownRelationship(relationship) && !r.reportedTypes[relationship] {
		r.reportedTypes[strings.Clone(relationship)] = true
		r.sink.AddSkip(model.Skip{Location: r.FileLine(), Reason: "a type of edge that is kept, but not as lineage; [graph.relationships] can make it feeds", Text: relationship})
	}
	r.addNamedNode(&source)
	r.addNamedNode(&target)
	if e.Rel == model.RelConsumed {
		return r.addUsage(e)
	}
	if e.From != source.ID {
		sourceColumn, targetColumn = targetColumn, sourceColumn
	}
	pair := []model.ColumnPair{{From: sourceColumn, To: targetColumn}}
	if e.Rel == model.RelFeeds && sourceColumn != "" && targetColumn != "" {
		e.Columns = pair
	} else if e.Rel == model.RelFeeds && sourceColumn != "" {
		e.IndirectColumns = pair
	}
	return r.addEdge(&e)
}

func (r *edgeReader) addEdge(e *model.Edge) (err error) {
	switch {
	case r.CellText(weightColumn) != "":
		e.Weight, err = r.ParseNumber(weightColumn)
		if err != nil {
			return err
		}
		r.cooccurrences.hasExplicitWeight = true
	case r.isStreaming:
		e.Weight = 1
	case r.isCooccurrence(e):
		r.cooccurrences.addEdge(e)
		return nil
	}
	r.sink.AddEdge(e)
	return nil
}

func (r *edgeReader) skipRow(reason string) {
	r.sink.AddSkip(model.Skip{Location: r.FileLine(), Reason: reason, Text: r.CellText(fromColumn) + " → " + r.CellText(toColumn)})
}

// parseEndpoint returns the node for one endpoint, whose first column is endpoint, and the name of its column if the row has one.
func (r *edgeReader) parseEndpoint(endpoint int, text string, impliedKind model.Kind) (model.Node, string) {
	field := r.CellText(endpoint + columnOffset)
	var class propgraph.LabelClass
	if label := r.CellText(endpoint + kindOffset); label != "" {
		class = r.mapping.ClassifyLabels(label)
	} else if !strings.Contains(text, ":") {
		class.Kind = impliedKind
	}
	if text == "" || class.IsIgnored {
		return model.Node{}, ""
	}
	if class.Kind == "" || class.Kind == model.KindTable {
		for _, qualifier := range [...]string{r.CellText(endpoint + schemaOffset), r.CellText(endpoint + databaseOffset)} {
			if qualifier != "" && !strings.Contains("."+text, "."+qualifier+".") {
				text = qualifier + "." + text
			}
		}
	}
	// name#column is recognized only for tables, since other names may contain #.
	if before, after, found := strings.Cut(text, "#"); found && before != "" && field == "" && !strings.ContainsAny(before, " \"") {
		if n := r.mapping.ParseNode(before, class); n.ID.Kind() == model.KindTable {
			return n, after
		}
	}
	return r.mapping.ParseNode(text, class), field
}

func (r *edgeReader) buildEdge(source, target model.ID) (model.Edge, bool) {
	relationship := cmp.Or(r.CellText(relColumn), propgraph.DefaultDirectedType)
	e, isIncluded := r.mapping.BuildEdge(source, relationship, target)
	// "read" is also a model.Op, which labels an edge in the direction of data flow.
	isFlowDirected := r.hasFlowDirection || e.Op == model.OpRead && source.Kind() != model.KindJob
	if isFlowDirected && e.Rel == model.RelFeeds || r.hasFlowDirection && !r.mapping.IsKnownRelationship(relationship) {
		e.From, e.Rel, e.To = source, model.RelFeeds, target
	}
	return e, isIncluded
}

// addNamedNode adds n, once, if it has a name that cannot be derived from its ID.
func (r *edgeReader) addNamedNode(n *model.Node) {
	if n.Name != "" && !r.addedNodes[n.ID] {
		n.Priority, r.addedNodes[n.ID] = model.PriorityMention, true
		r.sink.AddNode(n)
	}
}

func (r *edgeReader) addUsage(e model.Edge) error {
	usage := model.Usage{User: e.From, Resource: e.To, Count: 1}
	timestamp, err := r.ParseTime(dayColumn)
	if !timestamp.IsZero() {
		usage.Day = model.DayOf(timestamp)
	}
	for _, amount := range [...]int{weightColumn, countColumn} {
		if r.CellText(amount) != "" && err == nil {
			usage.Count, err = r.ParseCount(amount)
		}
	}
	if err == nil {
		r.sink.AddUsage(usage)
	}
	return err
}
