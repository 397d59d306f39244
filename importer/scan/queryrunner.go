package scan

import (
	"context"
	"database/sql"
)

// queryRunner runs metadata queries. After the first error it runs no more, so callers check err once at the end.
type queryRunner struct {
	ctx  context.Context
	scan *Scan
	err  error
}

// forEachRow runs query and calls visit for each row. NULL becomes the empty string.
func (q *queryRunner) forEachRow(query string, visit func(row []string)) {
	if q.err != nil {
		return
	}
	var texts []string
	q.err = q.scan.reader.ForEachRow(q.ctx, query, func(row []sql.NullString) {
		texts = texts[:0]
		for _, cell := range row {
			texts = append(texts, cell.String)
		}
		visit(texts)
	})
}

// tryForEachRow runs a query that the user's permissions or the server's version may not support. A failure is recorded as a skip
// of subject, or ignored if subject is empty.
func (q *queryRunner) tryForEachRow(subject, query string, visit func(row []string)) {
	if q.err != nil {
		return
	}
	q.forEachRow(query, visit)
	if q.err != nil && subject != "" {
		q.scan.addSkip(q.scan.canonicalURL, subject+" that could not be read", q.err.Error())
	}
	q.err = q.ctx.Err()
}
