// Package demo builds Skerry Ferries, the invented company that riffle demo opens.
//
// Last night its payments load failed, so its revenue dashboard is wrong. It
// also has a cycle, personal data that leaks into an untagged table, a chain
// that nobody reads, and a much-used table that nobody owns.
package demo

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"riffle/model"
)

const (
	oneDay               = 24 * time.Hour
	jobInterval          = 7 * time.Minute // between the starts of consecutive jobs
	nightlyRunDuration   = 3 * time.Hour   // from the first job's start until the tests have run
	warehouseSnapshotAge = 3 * time.Hour   // the age of the warehouse snapshot, which includes the complete nightly run
)

// BuildSources returns the sources for the company's warehouse, scheduler, BI tool and user directory as of now.
func BuildSources(now time.Time) ([]*model.Source, error) {
	c, err := readCompany()
	if err != nil {
		return nil, err
	}
	w := newSourceGenerator(c, now)
	w.addTables()
	w.addJobs()
	w.addReports()
	w.addPeople()

	var sources []*model.Source
	for _, part := range []struct {
		name string
		age  time.Duration
		*model.Builder
	}{
		{"warehouse", warehouseSnapshotAge, &w.warehouseBuilder}, {"scheduler", 2 * time.Hour, &w.schedulerBuilder},
		{"bi", 4 * time.Hour, &w.biBuilder}, {"directory", 5 * time.Hour, &w.directoryBuilder},
	} {
		snapshotTime := now.UTC().Add(-part.age)
		source, err := model.Finalize(model.SourceInfo{Name: part.name, Format: "demo", SnapshotTime: snapshotTime, ImportedAt: snapshotTime}, part.Builder)
		w.errs, sources = append(w.errs, err), append(sources, source)
	}
	if err := errors.Join(w.errs...); err != nil {
		return nil, fmt.Errorf("building the demo: %w", err)
	}
	return sources, nil
}

// sourceGenerator converts a companySpec to source records.
type sourceGenerator struct {
	*companySpec
	warehouseBuilder, schedulerBuilder, biBuilder, directoryBuilder model.Builder

	today           model.Day
	nightlyRunStart time.Time           // when the latest finished nightly run started
	ids             map[string]model.ID // by the names that the company's files use
	random          *rand.Rand
	errs            []error
}

func newSourceGenerator(c *companySpec, now time.Time) *sourceGenerator {
	year, month, date := now.Date()
	nightlyStart := time.Date(year, month, date, 1, 0, 0, 0, now.Location()).UTC()
	if now.Before(nightlyStart.Add(nightlyRunDuration + warehouseSnapshotAge)) {
		nightlyStart = nightlyStart.Add(-oneDay)
	}
	w := &sourceGenerator{companySpec: c, today: model.DayOf(now), nightlyRunStart: nightlyStart, ids: map[string]model.ID{}, random: rand.New(rand.NewPCG(1, 2))}
	for _, t := range c.Tables {
		w.ids[t.Name] = newTableID(model.Location{Platform: warehousePlatform, Host: warehouseHost}, t.Name)
	}
	for _, f := range c.Feeds {
		w.ids[f.Name] = model.NewID(f.Kind, f.Key)
	}
	for _, workflow := range c.Workflows {
		w.ids[workflow.Name] = model.NewID(model.KindWorkflow, workflow.Name)
	}
	for _, j := range c.Jobs {
		w.ids[j.Name] = model.NewID(model.KindJob, j.Workflow+"."+j.Name)
	}
	for _, r := range c.Reports {
		w.ids[r.Name] = model.NewID(r.Kind, formatSlug(r.Name))
	}
	for _, t := range c.Teams {
		w.ids[t.Name] = model.NewID(model.KindGroup, t.Name)
		for _, name := range t.listAllMembers() {
			w.ids[formatLogin(name)] = model.NewID(model.KindUser, formatEmail(name))
		}
	}
	return w
}

const warehousePlatform, warehouseHost = "trino", "warehouse.example.com"

func newTableID(location model.Location, name string) model.ID {
	return model.NewTableID(location, model.NewUnquotedName(strings.Split(name, ".")...))
}

func formatSlug(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "'", ""), " ", "-")
}

// lookupID returns the ID of the named entity in the source that defines it.
func (g *sourceGenerator) lookupID(name string) model.ID {
	id, isKnown := g.ids[name]
	if !isKnown {
		g.errs = append(g.errs, fmt.Errorf("unknown entity %q", name))
	}
	return id
}

// lookupExternalID returns the ID by which the scheduler and the BI tool refer to the named entity. They do not know
// the warehouse's host, so their tables merge by name.
func (g *sourceGenerator) lookupExternalID(name string) model.ID {
	if id := g.lookupID(name); id.Kind() != model.KindTable {
		return id
	}
	return newTableID(model.Location{Platform: warehousePlatform}, name)
}

// addEntity adds node to builder with the attributes of t, and links its owner and creator.
func (g *sourceGenerator) addEntity(builder *model.Builder, t entitySpec, node model.Node) {
	node.ID, node.Name, node.Description, node.Tags = g.lookupID(t.Name), t.Name, t.Description, t.Tags
	node.CreatedAt = g.pickPastTime(200, 1400)
	builder.AddNode(&node)
	if t.Owner != "" {
		builder.AddLink(g.lookupID(t.Owner), model.RelOwns, node.ID)
	}
	if t.Creator != "" {
		builder.AddLink(g.lookupID(t.Creator), model.RelCreated, node.ID)
	}
}

// pickPastTime returns a random time in office hours, between minDays and maxDays days ago.
func (g *sourceGenerator) pickPastTime(minDays, maxDays int) time.Time {
	return g.nightlyRunStart.Add(8*time.Hour+time.Duration(g.random.IntN(480))*time.Minute).AddDate(0, 0, -minDays-g.random.IntN(maxDays-minDays))
}
