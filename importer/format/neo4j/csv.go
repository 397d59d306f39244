package neo4j

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"riffle/importer"
	"riffle/importer/format/propgraph"
	"riffle/importer/tabular"
	"riffle/model"
)

// NewCSVFormat returns the format of neo4j-admin's import files and of apoc.export.csv.
func NewCSVFormat(settings propgraph.Settings) importer.Format {
	return importer.Format{Name: "neo4j csv", NewCompanionMatcher: newCompanionMatcher, GroupFiles: groupFiles,
		Recognize: func(f *importer.File) bool { _, found := findHeader(f); return found },
		Read: func(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
			graph := propgraph.New(settings)
			for _, f := range importer.SortByPath(batch) {
				if err := readCSV(ctx, f, batch, graph); err != nil {
					return nil, err
				}
			}
			return graph.Finalize(env.NewBatchSourceInfo("neo4j", batch))
		}}
}

type csvReader struct {
	*tabular.Rows
	graph  *propgraph.Graph
	fields []headerField
	// neo4j-admin accepts these on its command line, so they are inferred from the file name.
	defaultLabel, defaultRelationship string
	node                              propgraph.Node
}

func readCSV(ctx context.Context, f *importer.File, batch []*importer.File, graph *propgraph.Graph) error {
	h, found := findHeader(f)
	if !found {
		headers := slices.DeleteFunc(slices.Clone(batch), func(other *importer.File) bool { return !isHeaderFileFor(other, f) })
		h, _ = findHeader(slices.MaxFunc(headers, func(a, b *importer.File) int { return len(splitFileName(a)) - len(splitFileName(b)) }))
		h.Header = h.CopyForHeaderlessFile()
	} else if h.IsOnlyRow(f) && !slices.ContainsFunc(batch, func(other *importer.File) bool { return other != f && isHeaderFileFor(f, other) }) {
		graph.AddSkip(model.Skip{Location: f.Path, Reason: "a header without rows; pair files by name, as in people_header.csv and people_data.csv"})
	}
	rows, err := h.Open(f)
	if err != nil {
		return err
	}
	defer rows.Close()
	r := &csvReader{Rows: rows, graph: graph, fields: h.fields}
	r.defaultLabel, r.defaultRelationship = inferFromFileName(splitFileName(f), graph.Mapping())
	return rows.ForEach(ctx, r.readRow)
}

// inferFromFileName returns the first known label among the words of a file name, and the longest known relationship type,
// or else the complete name.
func inferFromFileName(name []string, mapping *propgraph.Mapping) (label, relationship string) {
	name = slices.DeleteFunc(name, func(word string) bool {
		return isPartWord(word) || slices.Contains([]string{"nodes", "edges", "rels", "relationships", "export"}, strings.ToLower(word))
	})
	if known := slices.IndexFunc(name, mapping.IsKnownLabel); known >= 0 {
		label = name[known]
	}
	// In job_reads_table, job and table are labels. Skip labels, because some are also relationship types.
	for length := min(len(name), 3); length > 0; length-- {
		for start := range len(name) - length + 1 {
			if word := strings.Join(name[start:start+length], "_"); mapping.IsKnownRelationship(word) && !mapping.IsKnownLabel(word) {
				return label, word
			}
		}
	}
	return label, cmp.Or(strings.Join(name, "_"), propgraph.DefaultUndirectedType)
}

// buildNodeRef joins the cells whose field has the given kind; a composite ID has several. It also returns the last such
// field.
func (r *csvReader) buildNodeRef(kind string) (ref string, last headerField) {
	for i, f := range r.fields {
		if f.kind == kind && r.CellText(i) != "" {
			if ref != "" {
				ref += "+"
			}
			ref, last = ref+r.CellText(i), f
		}
	}
	if last.idSpace != "" {
		ref = last.idSpace + "/" + ref
	}
	return ref, last
}

func (r *csvReader) readRow() error {
	n := &r.node
	n.Labels, n.Props = n.Labels[:0], n.Props[:0]
	relationship := r.defaultRelationship
	for i, f := range r.fields {
		switch cell := r.CellText(i); {
		case cell == "" || f.kind == "IGNORE" || f.kind == startField || f.kind == endField:
		case f.kind == typeField:
			relationship = cell
		case f.kind == labelField:
			n.Labels = slices.AppendSeq(n.Labels, strings.FieldsFuncSeq(cell, func(c rune) bool { return c == ';' || c == ':' }))
		case f.name != "":
			prop, err := r.parseProp(i)
			if err != nil {
				return err
			}
			n.Props = append(n.Props, prop)
		}
	}
	from, _ := r.buildNodeRef(startField)
	to, _ := r.buildNodeRef(endField)
	if from != "" && to != "" {
		return r.graph.AddRelationship(&propgraph.Relationship{From: from, Type: relationship, To: to, Props: n.Props})
	}
	return r.addNode()
}

func (r *csvReader) addNode() error {
	n := &r.node
	ref, id := r.buildNodeRef(idField)
	switch {
	case ref == "":
		return errors.New("the row has neither an :ID, nor a :START_ID and an :END_ID")
	case r.graph.HasNode(ref):
		r.graph.AddSkip(model.Skip{Location: r.FileLine(), Reason: "a second node with one id", Text: ref})
		return nil
	case id.label != "":
		n.Labels = append(n.Labels, id.label)
	case len(n.Labels) == 0:
		n.Labels = append(n.Labels, cmp.Or(id.idSpace, r.defaultLabel))
	}
	n.Ref, n.Name = ref, propgraph.DeriveNameFromRef(ref)
	if id.idSpace != "" {
		n.Name = propgraph.DeriveNameFromRef(ref[len(id.idSpace)+1:])
	}
	r.graph.AddNode(n)
	return nil
}

func (r *csvReader) parseProp(column int) (model.Prop, error) {
	p := model.Prop{Key: r.fields[column].name, Value: r.CellText(column), IsLiteral: true}
	switch r.fields[column].kind {
	case "INT", "LONG", "SHORT", "BYTE":
		if number, err := strconv.ParseInt(p.Value, 10, 64); err == nil {
			p.Value = strconv.FormatInt(number, 10)
			return p, nil
		}
		count, err := r.ParseCount(column) // with a spreadsheet's digit grouping
		p.Value = strconv.FormatUint(count, 10)
		return p, err
	case "FLOAT", "DOUBLE":
		number, err := strconv.ParseFloat(p.Value, 64)
		if err != nil {
			number, err = r.ParseNumber(column)
		}
		p.Value, p.IsLiteral = strconv.FormatFloat(number, 'g', -1, 64), number-number == 0
		return p, err
	case "BOOLEAN": // to Neo4j anything else is false
		p.Value = strconv.FormatBool(strings.EqualFold(p.Value, "true"))
	default:
		p.IsLiteral = false
	}
	return p, nil
}
