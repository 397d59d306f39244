package querylog

import (
	"slices"
	"sort"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// addSkips records a skip for each query of the current import with unresolved tables, and for each write shape with
// unresolved columns.
func (si *sourceImport) addSkips() {
	isReported := map[uint32]bool{}
	for _, e := range si.events {
		flags := si.lookupFlags(e.resolvedShapeID)
		if e.rowNumber == 0 || flags&effectUnresolvedTables == 0 && (flags&effectUnresolvedColumns == 0 || flags&effectChangesTables == 0 || isReported[e.resolvedShapeID]) {
			continue
		}
		isReported[e.resolvedShapeID] = true
		effect := si.decodeShape(e.resolvedShapeID)
		if flags&effectUnresolvedTables == 0 && !slices.ContainsFunc(effect.changes, func(s tableChange) bool { return s.unresolvedReasons != nil }) {
			continue
		}
		issueIndex := slices.IndexFunc(effect.issues, func(issue lineage.Issue) bool {
			return issue.Kind != lineage.UnresolvedColumn || flags&effectUnresolvedTables == 0
		})
		if issueIndex >= 0 {
			issue := effect.issues[issueIndex]
			si.builder.AddSkip(model.Skip{Location: si.formatRowLocation(e.rowNumber), Reason: sqlimport.FormatSkipReason(issue.Kind), Text: issue.Reason + ": " + effect.sql[:min(len(effect.sql), 500)]})
		}
	}
}

func (si *sourceImport) formatRowLocation(row uint32) string {
	f := si.files[sort.Search(len(si.files), func(i int) bool { return si.files[i].lastRow >= row })]
	return f.FormatLocation(int(row - f.rowOffset))
}
