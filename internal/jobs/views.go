package jobs

import (
	"context"
	"database/sql"
	"slices"

	"riffle/importer/connection"
	"riffle/model"
)

// expandViews returns table and, if the server reports that it is a view, every table that it reads transitively. The
// graph may lack the view, and a job that reads its own target must always be detected.
func (conn *resolvedConnection) expandViews(ctx context.Context, table model.ID) []model.ID {
	ids := []model.ID{table}
	for i := 0; i < len(ids) && conn.reader != nil; i++ {
		reads, isCached := conn.viewInputs[ids[i]]
		if !isCached {
			reads = conn.queryViewInputs(ctx, ids[i])
			conn.viewInputs[ids[i]] = reads
		}
		for _, id := range reads {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (conn *resolvedConnection) queryViewInputs(ctx context.Context, view model.ID) (reads []model.ID) {
	_, parts, err := splitTableID(view)
	if err != nil || len(parts) < 2 {
		return nil
	}
	var definitionQuery string
	switch conn.address.Kind {
	case connection.Postgres, connection.Redshift:
		definitionQuery = "SELECT definition FROM pg_views WHERE schemaname = $1 AND viewname = $2"
	case connection.MySQL:
		definitionQuery = "SELECT view_definition FROM information_schema.views WHERE table_schema = ? AND table_name = ?"
	case connection.SQLite:
		definitionQuery = "SELECT sql FROM sqlite_master WHERE type = 'view' AND ? = 'main' AND name = ? COLLATE NOCASE"
	default:
		return nil
	}
	// Errors are ignored: the graph may still have the view's lineage.
	_ = conn.reader.Query(ctx, definitionQuery, func(rows *sql.Rows) error {
		var text string
		if rows.Next() && rows.Scan(&text) == nil {
			reads = conn.info.ListCandidateInputs(text)
		}
		return nil
	}, parts[len(parts)-2], parts[len(parts)-1])
	return reads
}

// splitTableID returns the name of table, and its parts case-folded as the database stores them.
func splitTableID(table model.ID) (name model.TableName, parts []string, err error) {
	location, key := table.SplitLocation()
	name, err = location.Platform.ParseName(key)
	for _, part := range name {
		parts = append(parts, location.Platform.FoldCase(part))
	}
	return name, parts, err
}
