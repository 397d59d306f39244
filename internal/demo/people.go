package demo

import (
	"maps"
	"slices"
	"strings"
	"time"

	"riffle/model"
)

// Usage periods, in days before today.
const (
	usageDays                = 120
	discontinuedUsageDaysAgo = 101 // the last day of a team's discontinued usage
	formerEmployeeDaysAgo    = 45  // the last day of a former employee
)

func formatLogin(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", ".") }

func formatEmail(name string) string { return formatLogin(name) + "@example.com" }

func (g *sourceGenerator) addPeople() {
	for _, t := range g.Teams {
		props := model.Props{{Key: model.PropEmail, Value: formatEmail(t.Name)}, {Key: model.PropChat, Value: "#" + t.Name}}
		g.addEntity(&g.directoryBuilder, t.entitySpec, model.Node{Props: props})
		for _, name := range t.Pins {
			g.biBuilder.AddLink(g.lookupID(t.Name), model.RelPinned, g.lookupExternalID(name))
		}
		for memberIndex, name := range t.listAllMembers() {
			g.addPerson(t, memberIndex, name)
		}
	}
	for _, s := range g.Services {
		account := model.Node{ID: model.NewID(model.KindUser, s.Name), Name: s.Name, Description: s.Description}
		account.Props.SetBool(model.PropService, true)
		g.directoryBuilder.AddNode(&account)
		g.addUsage(usageProfile{user: account.ID, activityFactor: 1, weekendFactor: 1, lastUseDaysAgo: 1}, s.Usage)
	}
	for name, favorites := range g.Favorites {
		for _, favorite := range favorites {
			g.biBuilder.AddLink(g.lookupID(name), model.RelFavorited, g.lookupExternalID(favorite))
		}
	}
}

// addPerson adds a member of team t. Members with a lower memberIndex are more active.
func (g *sourceGenerator) addPerson(t teamSpec, memberIndex int, name string) {
	person := model.Node{ID: g.lookupID(formatLogin(name)), Name: name}
	person.Props.SetText(model.PropEmail, formatEmail(name))
	person.Props.SetText(model.PropChat, "@"+formatLogin(name))
	r := usageProfile{user: person.ID, activityFactor: 1 - 0.13*float64(memberIndex), weekendFactor: 0.12, lastUseDaysAgo: 1, unusedResources: g.UnusedResources[formatLogin(name)]}
	if t.WorksWeekends {
		r.weekendFactor = 0.6
	}
	if slices.Contains(t.FormerMembers, name) {
		person.Props.SetBool(model.PropActive, false)
		r.lastUseDaysAgo = formerEmployeeDaysAgo
	}
	g.directoryBuilder.AddNode(&person)
	g.directoryBuilder.AddLink(person.ID, model.RelMemberOf, g.lookupID(t.Name))
	g.addUsage(r, t.Usage)
	r.lastUseDaysAgo = discontinuedUsageDaysAgo
	g.addUsage(r, t.DiscontinuedUsage)
}

// usageProfile adjusts a team's usage probabilities for one user.
type usageProfile struct {
	user                          model.ID
	activityFactor, weekendFactor float64 // multipliers of the probability
	lastUseDaysAgo                model.Day
	unusedResources               []string
}

func (g *sourceGenerator) addUsage(r usageProfile, probabilities usageProbabilities) {
	for _, name := range slices.Sorted(maps.Keys(probabilities)) {
		resource, builder := g.lookupID(name), &g.biBuilder
		if resource.Kind() == model.KindTable {
			builder = &g.warehouseBuilder
		}
		baseProbability := probabilities[name] * r.activityFactor
		for date := g.today - usageDays; date <= g.today-r.lastUseDaysAgo; date++ {
			probability := baseProbability
			if isWeekend(date) {
				probability *= r.weekendFactor
			}
			if g.random.Float64() < probability {
				count := 1 + g.random.Uint64N(1+uint64(5*probability))
				if !slices.Contains(r.unusedResources, name) {
					builder.AddUsage(model.Usage{User: r.user, Resource: resource, Day: date, Count: count})
				}
			}
		}
	}
}

func isWeekend(date model.Day) bool {
	weekday := date.Time().Weekday()
	return weekday == time.Saturday || weekday == time.Sunday
}
