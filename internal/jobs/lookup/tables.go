package lookup

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/importer/sql/lineage"
	"riffle/internal/catalog"
	"riffle/internal/jobs/query"
	"riffle/model"
)

// locatedName is a table's name and location according to one source.
type locatedName struct {
	location model.Location
	name     model.TableName
}

// listLocatedNames returns the names of table n, starting with its display name.
func listLocatedNames(c *catalog.Catalog, n model.NodeIndex) (names []locatedName) {
	declared := c.Graph.Node(n).Location.Normalize()
	for _, id := range slices.Insert(c.ListAlternateIDs(n), 0, c.Graph.ID(n)) {
		if id.Kind() != model.KindTable {
			continue
		}
		location, key := id.SplitLocation()
		if name, err := location.Platform.ParseName(key); err == nil && len(name) > 0 {
			names = append(names, locatedName{location.WithDefaults(declared), name})
		}
	}
	return names
}

// scoreLocation rates how likely address is to hold the table, from 0 (known not to) to 3 (same host).
func (n locatedName) scoreLocation(address *connection.Address) int {
	location := address.BuildLocation()
	if address.Kind == connection.Trino && n.location.Platform.Family() == "hive" {
		return 1
	} else if location.ConflictsWith(n.location) {
		return 0
	}
	isPostgres := address.Kind == connection.Postgres || address.Kind == connection.Redshift
	switch {
	case isPostgres && len(n.name) == 3 && address.Path() != "" && !strings.EqualFold(n.name[0].Text, address.Path()):
		return 0
	case n.location.Host != "":
		return 3
	case n.location.Platform != "":
		return 2
	}
	return 1
}

// ListDatabaseConnections returns the names of the connections that accept SQL, and of those whose kind is unknown because they
// cannot be resolved.
func ListDatabaseConnections(connections connection.Connections, getenv func(string) string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(connections)), func(name string) bool {
		address, err := connections.Resolve(name, getenv)
		return err == nil && (address.IsMetastore || !query.IsSupported(address.Kind))
	})
}

// FindConnection returns the connection most likely to hold table n, or nil if none can.
func FindConnection(c *catalog.Catalog, n model.NodeIndex, connections connection.Connections, getenv func(string) string) (best *connection.Address) {
	bestScore := 0
	for _, name := range ListDatabaseConnections(connections, getenv) {
		address, err := connections.Resolve(name, getenv)
		if err != nil {
			continue
		}
		if _, score := findBestName(c, n, address); score > bestScore {
			best, bestScore = address, score
		}
	}
	return best
}

// findBestName returns the name of table n with the highest scoreLocation for address, and that score.
func findBestName(c *catalog.Catalog, n model.NodeIndex, address *connection.Address) (best locatedName, bestScore int) {
	for i, t := range listLocatedNames(c, n) {
		if score := t.scoreLocation(address); score > bestScore || i == 0 {
			best, bestScore = t, score
		}
	}
	return best, bestScore
}

// BuildStarterQuery returns a SELECT of the table or column ref, in the SQL syntax of address.
func BuildStarterQuery(c *catalog.Catalog, ref catalog.Ref, address *connection.Address) string {
	t, _ := findBestName(c, ref.Node, address)
	var parts []string
	for _, part := range t.name {
		parts = append(parts, query.QuoteIfNeeded(address.Kind, cmp.Or(t.location.Platform, model.Platform(address.Kind)).FoldCase(part)))
	}
	if address.Kind != connection.Trino {
		parts = parts[max(0, len(parts)-2):]
	}
	if len(parts) == 2 && address.Kind == connection.SQLite && !slices.Contains(address.ListAttachedSchemas(), parts[0]) {
		parts = parts[1:]
	}
	columns := "*"
	if ref.Column != "" {
		columns = query.QuoteIfNeeded(address.Kind, ref.Column)
	}
	return "select " + columns + "\nfrom " + cmp.Or(strings.Join(parts, "."), address.Kind.QuoteName(c.Name(ref.Node)))
}

// FindTablesRead returns the tables that statement reads at address. It omits ambiguous names.
func FindTablesRead(c *catalog.Catalog, statement *query.Statement, address *connection.Address) (nodes []model.NodeIndex) {
	for _, table := range lineage.Parse(statement.NormalizedText, lineage.Options{Dialect: statement.Dialect}).Sources {
		if table.Kind != lineage.StoredTable || len(table.Name) == 0 {
			continue
		}
		matches := findMatchingTables(c, address, qualifyName(table.Name, address))
		if len(matches) == 0 && (address.Kind == connection.SQLite || address.Kind == connection.Postgres || address.Kind == connection.Redshift) {
			matches = findMatchingTables(c, address, table.Name) // it may be in a later schema of the search path
		}
		if len(matches) == 1 && !slices.Contains(nodes, matches[0]) {
			nodes = append(nodes, matches[0])
		}
	}
	return nodes
}

// qualifyName prefixes name with the database and default schema of address.
func qualifyName(name model.TableName, address *connection.Address) model.TableName {
	defaults := strings.Split(address.Path(), "/")
	switch address.Kind {
	case connection.SQLite:
		defaults = []string{"main"}
	case connection.Postgres, connection.Redshift:
		defaults = []string{address.Path(), "public"}
	case connection.Trino:
		defaults = append(defaults, "")[:2]
	}
	missing := defaults[:max(0, len(defaults)+1-len(name))]
	for slices.Contains(missing, "") {
		missing = missing[1:]
	}
	return slices.Concat(model.NewQuotedName(missing...), name)
}

// findMatchingTables returns the tables that best match name at address: by scoreLocation, and then by the number of
// shared name parts.
func findMatchingTables(c *catalog.Catalog, address *connection.Address, name model.TableName) (nodes []model.NodeIndex) {
	bestScore, platform := 0, model.Platform(address.Kind)
	for _, n := range c.Graph.FindNameCandidates(name[len(name)-1].Text) {
		for _, t := range listLocatedNames(c, n) {
			sharedPartCount, score := min(len(name), len(t.name)), t.scoreLocation(address)
			if score == 0 || !platform.IsSameName(name[len(name)-sharedPartCount:], t.name[len(t.name)-sharedPartCount:]) {
				continue
			}
			if matchScore := score*10 + sharedPartCount; matchScore > bestScore {
				bestScore, nodes = matchScore, []model.NodeIndex{n}
			} else if matchScore == bestScore && !slices.Contains(nodes, n) {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// RecordQuery records a view of each table that statement reads. Usage and rank reflect it after the next import.
func RecordQuery(c *catalog.Catalog, author catalog.Author, statement *query.Statement, address *connection.Address, now time.Time) error {
	if c.Journal == nil {
		return nil
	}
	var views []model.Note
	for _, n := range FindTablesRead(c, statement, address) {
		views = append(views, model.Note{ID: "view", Action: model.ActionView, Text: model.QueryViewText, CreatedAt: now, Author: author.ID, Node: c.Graph.ID(n), NodeIDs: c.ListAlternateIDs(n)})
	}
	return c.Journal.AddViews(views...)
}

// FindLocation returns the location of table n, combined from all its sources.
func FindLocation(c *catalog.Catalog, n model.NodeIndex) (location model.Location) {
	for _, t := range listLocatedNames(c, n) {
		location = location.WithDefaults(t.location)
	}
	return location
}

// BuildURLTemplate returns a connection URL template for location, or "" if riffle cannot query its platform.
func BuildURLTemplate(location model.Location) string {
	switch platform := cmp.Or(location.Platform, "postgres"); {
	case platform == "sqlite":
		return "sqlite:///" + cmp.Or(location.Host, "path/to/file.db")
	case platform.Family() == "hive":
		return "trino://USER@HOST:8080/hive"
	case slices.Contains([]connection.Kind{connection.Postgres, connection.Redshift, connection.MySQL, connection.Trino}, connection.Kind(platform)):
		return string(platform) + "://USER@" + cmp.Or(location.Host, "HOST") + "/DATABASE"
	}
	return ""
}
