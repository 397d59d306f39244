package report

import (
	"bytes"
	"reflect"
	"strconv"

	"riffle/internal/catalog"
)

// LineageDocument encodes a listing as a catalog.LineageList. It builds the rows only when it is encoded.
type LineageDocument struct{ Listing catalog.LineageListing }

// MarshalJSON encodes all the rows.
func (d LineageDocument) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	err := WriteJSON(&text, d.Listing.BuildList(), false)
	return text.Bytes(), err
}

// JSONType returns the type that has the same encoding, for a schema.
func (LineageDocument) JSONType() reflect.Type { return reflect.TypeFor[catalog.LineageList]() }

// Counts returns how many rows the listing holds, and how many there are in all.
func (d LineageDocument) Counts() (rowCount, total int) {
	return d.Listing.RowCount, d.Listing.TotalCount
}

// PrintLineage writes the rows of listing. It streams the JSON of a long listing.
func (p *Printer) PrintLineage(listing catalog.LineageListing) error {
	const maxBufferedRows = 10_000
	if !listing.IsTruncated {
		defer p.NotifyOmitted(listing.RowCount, listing.TotalCount)
	}
	switch {
	case !p.IsJSON():
		return p.PrintTable(newLazyLineageTable(listing))
	case listing.RowCount <= maxBufferedRows:
		return p.PrintJSON(listing.BuildList())
	}
	indexes := make([]int, listing.RowCount)
	for i := range indexes {
		indexes[i] = i
	}
	return WriteJSONList(p.Out, listing, "results", indexes, listing.BuildRow, p.IsTerminal)
}

// PrintLineageCount writes only how many nodes a listing has.
func (p *Printer) PrintLineageCount(listing catalog.LineageListing) error {
	if p.IsJSON() {
		return p.PrintJSON(listing)
	}
	return p.PrintText(strconv.Itoa(listing.TotalCount) + "\n")
}

// NotifyLineageTruncation reports what a listing to depth omits.
func (p *Printer) NotifyLineageTruncation(listing catalog.LineageListing, depth int) {
	if listing.HasMore {
		p.PrintNotice("More lies beyond depth %d.", depth)
	}
	p.NotifyTruncation(listing.Truncation, depth)
	if listing.TotalCount == 0 && listing.HasOtherEdges {
		p.PrintNotice("Lineage follows only feeds edges; `graph --any-relation`, `export --any-relation` and `suspects` follow the others too.")
	}
}
