package propgraph

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"riffle/importer"
	"riffle/importer/tabular"
	"riffle/model"
	"riffle/model/flatdata"
)

// Node is a node as it appears in a file.
type Node struct {
	Ref    string // the file's own ID, which relationships refer to
	Labels []string
	Props  model.Props
	// Name is used if no property provides a name.
	Name string
}

// Relationship is an edge as it appears in a file, between the Refs of two nodes.
type Relationship struct {
	From, Type, To string
	Props          model.Props
}

// Graph collects nodes and relationships in any order. It buffers them in a compact form, since a node's ID is known
// only after all nodes with the same name have been seen.
type Graph struct {
	mapping           *Mapping
	refs, types       flatdata.Interner
	records           flatdata.StringTable   // encoded nodes, in input order
	recordIndexes     []uint32               // 1-based index into records for each ref; zero if the node is missing
	relationships     [][]packedRelationship // allocated in chunks, to avoid copying on growth
	measures          []edgeMeasure
	roleCache         map[string]propertyRole
	droppedProperties map[string]bool // names of the properties that were not kept
	builder           model.Builder
}

type packedRelationship struct {
	from, to, typeIndex uint32
	measureIndex        uint32 // 1-based index into measures; zero for most relationships
}

type edgeMeasure struct {
	day    model.Day
	amount float64 // a weight or a count; NaN if absent
}

// New returns an empty graph.
func New(s Settings) *Graph {
	return &Graph{mapping: NewMapping(s), roleCache: map[string]propertyRole{}, droppedProperties: map[string]bool{}}
}

// Mapping returns the mapping that the graph applies.
func (g *Graph) Mapping() *Mapping { return g.mapping }

// AddSkip records that part of the input was not imported.
func (g *Graph) AddSkip(skip model.Skip) { g.builder.AddSkip(skip) }

func (g *Graph) internRef(text string) uint32 {
	number := g.refs.Intern(text)
	if int(number) == len(g.recordIndexes) {
		g.recordIndexes = append(g.recordIndexes, 0)
	}
	return number
}

// HasNode reports whether a node has been added.
func (g *Graph) HasNode(ref string) bool {
	number, found := g.refs.Find(ref)
	return found && g.recordIndexes[number] > 0
}

// AddNode adds a node, or replaces the one with its Ref.
func (g *Graph) AddNode(n *Node) {
	var record strings.Builder
	writeField := func(text string) {
		record.WriteString(strings.ReplaceAll(text, "\x00", ""))
		record.WriteByte(0)
	}
	writeField(n.Name)
	writeField(strings.Join(n.Labels, "\n"))
	for _, p := range n.Props {
		if p.Value != "" && g.acceptProperty(p) {
			writeField(strconv.FormatBool(p.IsLiteral)[:1] + p.Key)
			writeField(p.Value)
		}
	}
	g.records.Append(record.String())
	number := g.internRef(n.Ref)
	g.recordIndexes[number] = uint32(g.records.Len())
}

// decodeNode decodes the record that AddNode stored for ref into node. The labels are returned as one newline-separated
// string.
func (g *Graph) decodeNode(ref uint32, node *Node) (labels string) {
	*node = Node{Ref: g.refs.Strings.At(ref), Props: node.Props[:0]}
	if g.recordIndexes[ref] == 0 {
		return ""
	}
	rest := g.records.At(g.recordIndexes[ref] - 1)
	nextField := func() (text string) {
		text, rest, _ = strings.Cut(rest, "\x00")
		return text
	}
	node.Name, labels = nextField(), nextField()
	for rest != "" {
		key := nextField()
		node.Props = append(node.Props, model.Prop{Key: key[1:], Value: nextField(), IsLiteral: key[0] == 't'})
	}
	return labels
}

// AddRelationship adds a relationship. Of its properties, only a weight or count and a day are kept.
func (g *Graph) AddRelationship(r *Relationship) error {
	l := packedRelationship{from: g.internRef(r.From), to: g.internRef(r.To), typeIndex: g.types.Intern(r.Type)}
	m := edgeMeasure{amount: math.NaN()}
	rel := g.mapping.getRelationRule(r.Type).rel
	isUsage := rel == relUses || rel == model.RelConsumed
	for _, p := range r.Props {
		switch key := tabular.NormalizeKey(p.Key); {
		case p.Value == "":
		case key == "weight" && math.IsNaN(m.amount), isUsage && slices.Contains([]string{"count", "views", "readcount", "viewcount", "times"}, key):
			amount, err := strconv.ParseFloat(p.Value, 64)
			if err != nil || amount-amount != 0 || isUsage && (amount < 0 || amount > model.MaxUsageCount) {
				return fmt.Errorf("%s %.60q is not a usable number", p.Key, p.Value)
			}
			m.amount = amount
		case isUsage && slices.Contains([]string{"day", "date", "ds", "timestamp"}, key):
			timestamp, err := tabular.ParseTime(trimZoneName(p.Value))
			if err != nil {
				return fmt.Errorf("%s: %w", p.Key, err)
			}
			m.day = model.DayOf(timestamp)
		}
	}
	if m.day != model.UndatedDay || !math.IsNaN(m.amount) {
		g.measures = append(g.measures, m)
		l.measureIndex = uint32(len(g.measures))
	}
	if last := len(g.relationships) - 1; last < 0 || len(g.relationships[last]) == cap(g.relationships[last]) {
		g.relationships = append(g.relationships, make([]packedRelationship, 0, 4096))
	}
	g.relationships[len(g.relationships)-1] = append(g.relationships[len(g.relationships)-1], l)
	return nil
}

// trimZoneName drops the [Europe/Oslo] that Neo4j writes after an offset.
func trimZoneName(text string) string {
	text, _, _ = strings.Cut(text, "[")
	return text
}

// Finalize applies the mapping to everything added, and returns the result as one source.
func (g *Graph) Finalize(info model.SourceInfo) ([]*model.Source, error) {
	ids := g.addNodes(info)
	g.records, g.refs = flatdata.StringTable{}, flatdata.Interner{}
	g.collectGarbage()
	ignored := make([]int, g.types.Strings.Len())
	mirrored := g.findMirroredUsageTypes()
	for i, chunk := range g.relationships {
		for _, l := range chunk {
			from, to := model.ID(ids.At(l.from)), model.ID(ids.At(l.to))
			e, isIncluded := g.mapping.BuildEdge(from, g.types.Strings.At(l.typeIndex), to)
			m := edgeMeasure{amount: math.NaN()}
			if l.measureIndex > 0 {
				m = g.measures[l.measureIndex-1]
			}
			switch {
			case !isIncluded || from == "" || to == "":
				ignored[l.typeIndex]++
			case e.Rel == model.RelConsumed && mirrored[l.typeIndex]:
			case e.Rel == model.RelConsumed:
				g.builder.AddUsage(model.Usage{User: e.From, Resource: e.To, Day: m.day, Count: uint64(math.Round(m.getAmountOrDefault(1)))})
			default:
				e.Weight = m.getAmountOrDefault(0)
				g.builder.AddEdge(&e)
			}
		}
		g.relationships[i] = nil
	}
	g.collectGarbage()
	for relationship, count := range ignored {
		if count > 0 {
			g.AddSkip(model.Skip{Location: info.Path, Reason: "relationships that the configuration ignores", Text: fmt.Sprint(count, " of type ", g.types.Strings.At(uint32(relationship)))})
		}
	}
	return importer.FinalizeSource(info, &g.builder)
}

// collectGarbage runs the garbage collector for a large graph, so that the next phase reuses memory instead of doubling the
// heap.
func (g *Graph) collectGarbage() {
	if len(g.recordIndexes) > 100_000 {
		runtime.GC()
	}
}

func (m edgeMeasure) getAmountOrDefault(fallback float64) float64 {
	if math.IsNaN(m.amount) {
		return fallback
	}
	return m.amount
}

// findMirroredUsageTypes flags types such as READ_BY in a graph that also has READ, since importing both would count each use
// twice.
func (g *Graph) findMirroredUsageTypes() []bool {
	mirrored, keys := make([]bool, g.types.Strings.Len()), map[string]bool{}
	for i := range mirrored {
		keys[tabular.NormalizeKey(g.types.Strings.At(uint32(i)))] = true
	}
	for i := range mirrored {
		relationship := g.types.Strings.At(uint32(i))
		forward, isPassive := strings.CutSuffix(tabular.NormalizeKey(relationship), "by")
		mirrored[i] = isPassive && keys[forward] && !g.mapping.getRelationRule(relationship).isConfigured
	}
	return mirrored
}

// DeriveNameFromRef returns ref for use as a name, or "" if it is a generated ID such as 12 or n12.
func DeriveNameFromRef(ref string) string {
	if strings.Trim(ref, "n0123456789:.") == "" && strings.ContainsAny(ref, "0123456789") {
		return ""
	}
	return ref
}
