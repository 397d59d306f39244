package pagereport

import (
	"cmp"
	"context"
	"slices"
	"time"
	"uuid"

	"riffle/internal/catalog"
	"riffle/internal/catalog/privacy"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// Page holds all that the catalog knows of one node.
type Page struct {
	catalog.Summary
	UUID          uuid.UUID         `json:"uuid"`
	Description   string            `json:"description"`
	Location      model.Location    `json:"place,omitzero"`
	CreatedAt     time.Time         `json:"created,omitzero"`
	Status        model.Status      `json:"status,omitempty"`
	IsPlaceholder bool              `json:"placeholder,omitempty"` // only mentioned: no source describes it
	Owners        []catalog.Summary `json:"owners"`
	Creators      []catalog.Summary `json:"creators"`
	Experts       []ExpertRow       `json:"experts"`
	Producers     []Producer        `json:"producers"`
	Columns       []model.Column    `json:"columns"`
	Tags          []string          `json:"tags"`
	Props         model.Props       `json:"props"`
	model.Details
	Curation
	Usage           catalog.Usage        `json:"usage"`
	UpstreamCount   int                  `json:"upstream"` // direct neighbors
	DownstreamCount int                  `json:"downstream"`
	Relations       []Relation           `json:"relations"`
	Sources         []string             `json:"sources"`
	Statements      []SourceStatement    `json:"statements"`
	RankPosition    catalog.RankPosition `json:"standing,omitzero"` // zero on a lake
	Product         *Product             `json:"product,omitempty"`
	// IsPartial is set if a lake has edges of the node that were not read, so that the lists and counts may be incomplete.
	IsPartial bool `json:"partial,omitempty"`
}

// Producer is a job that writes a node.
type Producer struct {
	catalog.Summary
	Status    model.Status      `json:"status,omitempty"`
	LastRun   model.Run         `json:"last_run,omitzero"`
	Workflows []catalog.Summary `json:"workflows"`
}

// NewPage returns a node's page.
func NewPage(c *catalog.Catalog, n model.NodeIndex) *Page {
	g, node := c.Graph, c.Graph.Node(n)
	page := &Page{
		Summary: c.BuildSummary(n), UUID: node.ID.UUID(), Description: node.Description, Location: node.Location, CreatedAt: node.CreatedAt,
		Status: node.LatestRunStatus(), IsPlaceholder: node.Priority >= model.PriorityMention,
		Owners: c.ListSummaries(g.FilterLinks(g.InLinks.Row(n), model.RelOwns)), Creators: c.ListSummaries(g.FilterLinks(g.InLinks.Row(n), model.RelCreated)),
		Producers: listProducers(c, n), Columns: sliceutil.OrEmpty(node.Columns), Tags: sliceutil.OrEmpty(node.Tags),
		Props: node.Props, Details: node.DetailsOrZero(),
		Usage: catalog.SummarizeUsage(c, n), UpstreamCount: c.Degree(n, model.Upstream), DownstreamCount: c.Degree(n, model.Downstream),
		Relations: listRelations(c, n), Statements: listStatements(c, n), RankPosition: catalog.ComputeRankPosition(c, n),
		Experts: ListExperts(c, n), Curation: newCuration(c, n), Product: newProduct(c, n),
	}
	if c.IsPartial() {
		page.IsPlaceholder, page.IsPartial, page.Product = page.Flags.HasAny(model.FlagPlaceholder), !c.Backend.HasPage(n), nil
	}
	page.Profile = privacy.RedactProfile(c, n, page.Profile)
	for _, statement := range page.Statements {
		page.Sources = append(page.Sources, statement.Source)
	}
	slices.Sort(page.Sources)
	page.Sources = slices.Compact(page.Sources)
	return page
}

// PageWithRankReasons is a Page with the reasons for its rank: what `riffle show` prints.
type PageWithRankReasons struct {
	*Page
	RankReasons []RankReason `json:"why"`
	Column      string       `json:"-"` // the column that the user named, if any
}

// LoadPage resolves text, and loads and returns its node's page.
func LoadPage(ctx context.Context, c *catalog.Catalog, text string) (PageWithRankReasons, error) {
	loaded, err := c.Backend.LoadPage(ctx, text)
	if err != nil {
		return PageWithRankReasons{}, err
	}
	c, ref := loaded.Catalog, loaded.Refs[0]
	return PageWithRankReasons{NewPage(c, ref.Node), sliceutil.OrEmpty(ListRankReasons(c, ref.Node)), ref.Column}, nil
}

// FindCode returns the SQL or other code that builds the node: the compiled code if it is known, and otherwise the
// template.
func (p *Page) FindCode() string {
	return cmp.Or(p.Props.Text(model.PropSQL), p.Props.Text(model.PropRawSQL))
}

func listProducers(c *catalog.Catalog, n model.NodeIndex) []Producer {
	g, jobs := c.Graph, c.Graph.FindKindRange(model.KindJob)
	producers := []Producer{}
	if jobs.Contains(n) { // an upstream job runs before job n, but does not produce it
		return producers
	}
	for _, job := range g.Upstream.Row(n) {
		if !jobs.Contains(job) {
			continue
		}
		node := g.Node(job)
		producers = append(producers, Producer{
			Summary: c.BuildSummary(job), Status: node.LatestRunStatus(), LastRun: getLatestRun(node.DetailsOrZero().Runs),
			Workflows: c.ListSummaries(g.FilterLinks(g.OutLinks.Row(job), model.RelPartOf)),
		})
	}
	return producers
}

// getLatestRun returns the first of runs, which are newest first, or the zero Run if there is none.
func getLatestRun(runs []model.Run) model.Run {
	if len(runs) == 0 {
		return model.Run{}
	}
	return runs[0]
}
