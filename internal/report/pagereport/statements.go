package pagereport

import (
	"slices"
	"strings"
	"time"

	"riffle/internal/catalog"
	"riffle/model"
)

// SourceStatement records that a source declares a node, and under which ID.
type SourceStatement struct {
	Source        string    `json:"source"`
	Format        string    `json:"format"`
	AsOf          time.Time `json:"as_of,omitzero"`
	ID            model.ID  `json:"id"`
	IsDefinition  bool      `json:"defines"`
	IsDescription bool      `json:"describes,omitempty"` // the source has facts about a node that another system defines
	IsReplica     bool      `json:"replica,omitempty"`
}

func listStatements(c *catalog.Catalog, n model.NodeIndex) []SourceStatement {
	var statements []SourceStatement
	for _, member := range c.Graph.Members.Row(n) {
		source := c.Graph.Sources[member.SourceIndex]
		if source.IsInternal() && c.Graph.Members.RowLen(n) > 1 {
			continue
		}
		id := model.ID(strings.Clone(string(source.ID(member.LocalID))))
		priority := source.ReadPriority(member.LocalID)
		statements = append(statements, SourceStatement{
			Source: source.Name, Format: source.Format, AsOf: source.AsOf(), ID: id,
			IsDefinition: priority == model.PriorityDefinition, IsDescription: priority == model.PriorityDescription, IsReplica: member.IsReplica,
		})
	}
	return statements
}

// listReplicas returns the locations of the node's replicas, sorted.
func (p *Page) listReplicas() (replicas []string) {
	for _, statement := range p.Statements {
		if statement.IsReplica {
			location, name := statement.ID.SplitLocation()
			if name == p.Name && location != (model.Location{}) {
				name = ""
			}
			replicas = append(replicas, strings.TrimSpace(name+"  "+location.String()))
		}
	}
	slices.Sort(replicas)
	return slices.Compact(replicas)
}
