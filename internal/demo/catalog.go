package demo

import (
	"errors"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/notes"
	"riffle/model"
)

// CurrentUser is the current user in the demo. She works in finance, and owns the revenue dashboard.
const CurrentUser = "amara.okafor"

// Open returns the company's in-memory catalog, with recent pins, follows and views.
func Open(now time.Time) (*catalog.Catalog, error) {
	sources, err := BuildSources(now)
	if err != nil {
		return nil, err
	}
	c, err := ingest.BuildCatalog(sources, ingest.Settings{}, now)
	if err != nil {
		return nil, err
	}
	var errs []error
	resolveRef := func(name string) catalog.Ref {
		found, err := c.Resolve(name)
		errs = append(errs, err)
		return found
	}
	applyEdits := func(author string, age time.Duration, edits ...notes.Edit) {
		next, err := notes.Write(c, c.ResolveAuthor(author), now.Add(-age), edits...)
		if err == nil {
			c, err = next.Catalog, c.Close()
		}
		errs = append(errs, err)
	}
	operations := resolveRef("group:operations")
	newPinEdit := func(name string) notes.Edit {
		return notes.Edit{Action: model.ActionPin, Ref: resolveRef(name), RelatedNode: &operations.Node}
	}
	applyEdits(CurrentUser, 20*oneDay, notes.Edit{Action: model.ActionFollow, Ref: operations})
	applyEdits("ingrid.solberg", 2*oneDay, newPinEdit("Fleet costs"), newPinEdit("On-time departures"), newPinEdit("marts.punctuality"))
	for i, name := range [...]string{"core.dim_route", "Board pack", "marts.revenue_daily"} {
		errs = append(errs, notes.RecordView(c, c.ResolveAuthor(CurrentUser), resolveRef(name).Node, now.Add(-time.Duration(3-i)*19*time.Hour)))
	}
	return c, errors.Join(errs...)
}
