package incidentreport

import (
	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// OwnerRow is the JSON row of an owner of affected resources.
type OwnerRow struct {
	ownership.Contact
	ResourceIDs []model.ID `json:"resources"`
}

func newOwnerRows(c *catalog.Catalog, owners []incident.Owner) []OwnerRow {
	return sliceutil.Map(owners, func(owner incident.Owner) OwnerRow {
		return OwnerRow{ownership.ReadContact(c, owner.Node), sliceutil.Map(owner.Resources, c.Graph.ID)}
	})
}

// ConsumerRow is the JSON row of a person who used affected resources.
type ConsumerRow struct {
	ownership.Contact
	Teams         []string `json:"teams"`
	ResourceCount int      `json:"resources"` // affected resources that they used
	ViewCount     uint64   `json:"count"`     // their views of those resources
}

// NewConsumerRow returns the row for consumer.
func NewConsumerRow(c *catalog.Catalog, consumer incident.ImpactConsumer) ConsumerRow {
	teams := c.Graph.FilterLinks(c.Graph.OutLinks.Row(consumer.Node), model.RelMemberOf)
	return ConsumerRow{ownership.ReadContact(c, consumer.Node), sliceutil.Map(teams, c.Name), consumer.ResourceCount, consumer.ViewCount}
}

func newConsumerRows(c *catalog.Catalog, consumers []incident.ImpactConsumer) []ConsumerRow {
	return sliceutil.Map(consumers, func(consumer incident.ImpactConsumer) ConsumerRow { return NewConsumerRow(c, consumer) })
}

// TeamRow is the JSON row of a team of consumers.
type TeamRow struct {
	ownership.Contact
	PeopleCount int `json:"people"`
}

func newTeamRows(c *catalog.Catalog, teams []incident.ConsumerTeam) []TeamRow {
	return sliceutil.Map(teams, func(team incident.ConsumerTeam) TeamRow {
		return TeamRow{ownership.ReadContact(c, team.Node), len(team.Members)}
	})
}
