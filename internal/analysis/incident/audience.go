package incident

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/parallel"
)

// Audience lists the people and teams to notify of an impact. It covers the broken nodes as well as those downstream.
type Audience struct {
	Owners       []Owner           // of the broken nodes first, then of the most used
	UnownedNodes []model.NodeIndex // nodes with no active owner or creator
	Consumers    []ImpactConsumer  // people only, most views first
	Teams        []ConsumerTeam    // of the consumers, most people first
}

// Owner is a person or team that is responsible for some affected resources.
type Owner struct {
	Node      model.NodeIndex
	Resources []model.NodeIndex // the broken nodes first, then in the order of Impact.AffectedNodes
}

// ImpactConsumer is a person who used some affected resources in the usage window.
type ImpactConsumer struct {
	Node          model.NodeIndex
	ResourceCount int
	ViewCount     uint64
}

// ConsumerTeam is a team that has affected consumers.
type ConsumerTeam struct {
	Node    model.NodeIndex
	Members []model.NodeIndex // only the affected consumers
}

// audienceBuilder accumulates the usage of affected resources by person.
type audienceBuilder struct {
	*ownership.ContactIndex
	consumerPositions []int32 // by node: 1-based index into consumers, 0 if not seen, -1 if not a person
	consumers         []ImpactConsumer
}

func newAudienceBuilder(c *catalog.Catalog) *audienceBuilder {
	return &audienceBuilder{ContactIndex: ownership.NewContactIndex(c), consumerPositions: make([]int32, c.Len())}
}

// addResource accumulates the usage of resource, and returns how many people used it.
func (b *audienceBuilder) addResource(resource model.NodeIndex) (peopleCount int) {
	for _, use := range b.Graph.Consumers.Row(resource) {
		if b.consumerPositions[use.Node] == 0 {
			b.consumerPositions[use.Node] = -1
			if !b.Graph.Flags.At(use.Node).HasAny(model.FlagNonHuman) {
				b.consumers = append(b.consumers, ImpactConsumer{Node: use.Node})
				b.consumerPositions[use.Node] = int32(len(b.consumers))
			}
		}
		if position := b.consumerPositions[use.Node]; position > 0 {
			b.consumers[position-1].ResourceCount++
			b.consumers[position-1].ViewCount += use.Count
			peopleCount++
		}
	}
	return peopleCount
}

// buildAudience returns the accumulated result. The builder must not be used afterwards.
func (b *audienceBuilder) buildAudience(broken []model.NodeIndex, affected []AffectedNode) Audience {
	audience := Audience{Consumers: b.consumers}
	parallel.Run(func() { audience.Owners, audience.UnownedNodes = groupByOwner(b.ContactIndex, broken, affected) }, func() {
		slices.SortFunc(audience.Consumers, func(x, y ImpactConsumer) int {
			return cmp.Or(cmp.Compare(y.ViewCount, x.ViewCount), cmp.Compare(x.Node, y.Node))
		})
		audience.Teams = groupByTeam(b.ContactIndex, audience.Consumers)
	})
	return audience
}

func groupByOwner(d *ownership.ContactIndex, broken []model.NodeIndex, affected []AffectedNode) (owners []Owner, unowned []model.NodeIndex) {
	var ownerNumbers sliceutil.ItemInterner[model.NodeIndex]
	var contacts []model.NodeIndex
	assignResource := func(resource model.NodeIndex) {
		contacts = d.AppendContacts(contacts[:0], resource)
		if len(contacts) == 0 {
			unowned = append(unowned, resource)
		}
		for _, contact := range contacts {
			i := ownerNumbers.Intern(contact)
			if int(i) == len(owners) {
				owners = append(owners, Owner{Node: contact})
			}
			owners[i].Resources = append(owners[i].Resources, resource)
		}
	}
	for _, n := range broken {
		assignResource(n)
	}
	for _, node := range affected {
		assignResource(node.Node)
	}
	return owners, unowned
}

func groupByTeam(d *ownership.ContactIndex, people []ImpactConsumer) []ConsumerTeam {
	var teams []ConsumerTeam
	var teamNumbers sliceutil.ItemInterner[model.NodeIndex]
	for _, person := range people {
		for _, team := range d.TeamLinks(person.Node) {
			i := teamNumbers.Intern(team.Node)
			if int(i) == len(teams) {
				teams = append(teams, ConsumerTeam{Node: team.Node})
			}
			teams[i].Members = append(teams[i].Members, person.Node)
		}
	}
	slices.SortStableFunc(teams, func(a, b ConsumerTeam) int { return len(b.Members) - len(a.Members) })
	return teams
}
