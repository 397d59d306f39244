package model

import (
	"cmp"
	"slices"
	"strings"
)

// MergeStatements merges statements about one entity, given in priority order. Each scalar field takes the first non-empty
// value, and each list is the union of the lists.
func MergeStatements(statements []Node) Node {
	if len(statements) == 1 {
		return statements[0]
	}
	merged := Node{ID: statements[0].ID, Priority: statements[0].Priority, Columns: mergeColumns(statements)}
	for _, n := range statements {
		merged.Name = cmp.Or(merged.Name, n.Name)
		merged.Description = cmp.Or(merged.Description, n.Description)
		merged.Location = merged.Location.WithDefaults(n.Location)
		merged.CreatedAt = cmp.Or(merged.CreatedAt, n.CreatedAt)
		merged.UpdatedAt = cmp.Or(merged.UpdatedAt, n.UpdatedAt)
		merged.Tags = appendUnique(merged.Tags, n.Tags)
		merged.Aliases = appendUnique(merged.Aliases, n.Aliases)
		merged.SameAs = appendUnique(merged.SameAs, n.SameAs)
		merged.Props = appendUniqueBy(merged.Props, n.Props, func(p Prop) string { return p.Key }, nil)
		if n.Details != nil {
			details := mergeDetails(merged.DetailsOrZero(), *n.Details)
			merged.Details = &details
		}
	}
	return merged
}

func mergeDetails(merged, next Details) Details {
	merged.Tests = appendUniqueBy(merged.Tests, next.Tests, func(t DataTest) string { return cmp.Or(t.ID, t.Name+"#"+t.Column) }, mergeTests)
	merged.Runs = appendUniqueBy(merged.Runs, next.Runs, func(r Run) string { return cmp.Or(r.ID, r.LatestTime().String()) }, nil)
	slices.SortStableFunc(merged.Runs, func(a, b Run) int { return b.LatestTime().Compare(a.LatestTime()) })
	merged.Series = appendUniqueBy(merged.Series, next.Series, func(p MetricPoint) Day { return p.Day }, nil)
	slices.SortFunc(merged.Series, func(a, b MetricPoint) int { return cmp.Compare(a.Day, b.Day) })
	merged.Profile = cmp.Or(merged.Profile, next.Profile)
	merged.UnresolvedReasons = appendUnique(merged.UnresolvedReasons, next.UnresolvedReasons)
	// Two sources may have logged the same queries, so take the maximum count rather than the sum, as for usage.
	merged.Queries = appendUniqueBy(merged.Queries, next.Queries, func(q QueryPattern) string { return q.SQL },
		func(q *QueryPattern, other QueryPattern) { q.Count = max(q.Count, other.Count) })
	slices.SortStableFunc(merged.Queries, func(a, b QueryPattern) int { return cmp.Compare(b.Count, a.Count) })
	merged.Joins = appendUniqueBy(merged.Joins, next.Joins, func(j JoinPattern) JoinPattern { j.Count = 0; return j },
		func(j *JoinPattern, other JoinPattern) { j.Count = max(j.Count, other.Count) })
	slices.SortStableFunc(merged.Joins, func(a, b JoinPattern) int { return cmp.Compare(b.Count, a.Count) })

	freshness, other := &merged.Freshness, next.Freshness
	freshness.WarnAfter, freshness.ErrorAfter = cmp.Or(freshness.WarnAfter, other.WarnAfter), cmp.Or(freshness.ErrorAfter, other.ErrorAfter)
	if freshness.Status == "" && freshness.Message == "" {
		freshness.Status, freshness.CheckedAt, freshness.Message = other.Status, other.CheckedAt, other.Message
	}
	return merged
}

// mergeTests merges next into merged, keeping the first name and column and the latest result.
func mergeTests(merged *DataTest, next DataTest) {
	name, column := cmp.Or(merged.Name, next.Name), cmp.Or(merged.Column, next.Column)
	if merged.Status == "" || next.Status != "" && next.ExecutedAt.After(merged.ExecutedAt) {
		*merged = next
	}
	merged.Name, merged.Column = name, column
}

// mergeColumns merges columns by name, ignoring case unless some statement has two names that differ only in case.
// The statement with the most columns determines the order.
func mergeColumns(statements []Node) []Column {
	var longest []Column
	isCaseSensitive := map[string]bool{}
	for _, n := range statements {
		if len(n.Columns) > len(longest) {
			longest = n.Columns
		}
		nameByLowerCase := make(map[string]string, len(n.Columns))
		for _, c := range n.Columns {
			lower := strings.ToLower(c.Name)
			if other, seen := nameByLowerCase[lower]; seen && other != c.Name {
				isCaseSensitive[lower] = true
			}
			nameByLowerCase[lower] = c.Name
		}
	}
	key := func(c Column) string {
		if lower := strings.ToLower(c.Name); !isCaseSensitive[lower] {
			return lower
		}
		return c.Name
	}
	var merged []Column
	for _, c := range longest {
		merged = append(merged, Column{Name: c.Name})
	}
	for _, n := range statements {
		merged = appendUniqueBy(merged, n.Columns, key, func(c *Column, next Column) {
			c.Type = cmp.Or(c.Type, next.Type)
			c.Description = cmp.Or(c.Description, next.Description)
			c.Tags = appendUnique(c.Tags, next.Tags)
		})
	}
	return merged
}

func appendUnique[T comparable](merged, next []T) []T {
	return appendUniqueBy(merged, next, func(item T) T { return item }, nil)
}

// appendUniqueBy appends to merged the items of next whose key is new. It passes each other item to mergeItem, if that is not
// nil, with the item that has its key.
func appendUniqueBy[S ~[]T, T any, K comparable](merged, next S, key func(T) K, mergeItem func(*T, T)) S {
	if len(next) == 0 {
		return merged
	}
	indexByKey := make(map[K]int, len(merged)+len(next))
	for i, item := range merged {
		indexByKey[key(item)] = i
	}
	for _, item := range next {
		k := key(item)
		if i, seen := indexByKey[k]; !seen {
			indexByKey[k] = len(merged)
			merged = append(merged, item)
		} else if mergeItem != nil {
			mergeItem(&merged[i], item)
		}
	}
	return merged
}
