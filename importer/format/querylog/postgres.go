package querylog

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"riffle/importer/tabular"
)

// The column indexes of csvlog. Later PostgreSQL versions only append columns.
const (
	csvlogTime, csvlogUser, csvlogDatabase               = 0, 1, 2
	csvlogSessionID, csvlogSessionLine, csvlogCommandTag = 5, 6, 7
	csvlogSeverity                                       = 11
	csvlogMessage, csvlogDetail                          = 13, 14
	csvlogQuery                                          = 19
)

var csvlogRowPattern = sync.OnceValue(func() *regexp.Regexp {
	const cell, separator = `(?:"[^"\n]*"|[^,;\t"\n]*)`, `[,;\t]`
	return regexp.MustCompile(`(?m)^"?\d[^,;\t\n]{8,40}(` + separator + `)(?:` + cell + separator + `){4}"?[0-9a-f]{8}\.[0-9a-f]+"?` + separator + `"?\d+"?` + separator)
})

// detectCsvlogSeparator returns the field separator of a csvlog, which it recognizes by the session ID in its first
// rows. It returns zero for other files.
func detectCsvlogSeparator(head []byte) byte {
	if start := head[:min(len(head), 2<<10)]; bytes.Contains(start, []byte(":")) {
		if match := csvlogRowPattern().FindSubmatch(start); match != nil {
			return match[1][0]
		}
	}
	return 0
}

// postgresSession holds the statements that a later row may mark as failed or rolled back: the server logs a statement
// before executing it.
type postgresSession struct {
	lastRecord    queryRecord // without its SQL
	lastSQLHash   uint64      // zero once the statement is known to have succeeded
	transaction   []queryRecord
	inTransaction bool
	savepoints    map[string]int // indexes in transaction, by savepoint name
}

type postgresReader struct {
	rows     *tabular.Rows
	queue    *recordQueue
	sessions map[string]*postgresSession
}

func readPostgresLog(ctx context.Context, in *fileImport) error {
	rows, err := tabular.Header{Separator: detectCsvlogSeparator(in.file.Head())}.Open(in.file)
	if err != nil {
		return err
	}
	defer rows.Close()
	rows.AllowInvalidUTF8 = true // each database logs in its own encoding
	p := postgresReader{rows, in.newQueue(), map[string]*postgresSession{}}
	defer p.queue.close()
	return rows.ForEach(ctx, p.handleRow)
}

func (p *postgresReader) handleRow() error {
	rows := p.rows
	if len(rows.Cells()) <= csvlogMessage && strings.IndexFunc(rows.CellText(csvlogTime), unicode.IsDigit) == 0 { // a row that does not start with a digit is a header
		return fmt.Errorf("the row has %d cells, and csvlog writes at least 23; the file may be truncated", len(rows.Cells()))
	}
	id, message := rows.CellText(csvlogSessionID), rows.CellText(csvlogMessage)
	switch severity, session := rows.CellText(csvlogSeverity), p.sessions[id]; {
	case severity == "ERROR" || severity == "FATAL" || severity == "PANIC":
		p.handleError(session)
	case strings.HasPrefix(message, "disconnection: "):
		delete(p.sessions, id)
		if session != nil {
			p.rollBack(session, 0)
		}
	case severity == "LOG":
		if sql, hasSucceeded := parsePostgresStatement(message); sql != "" {
			return p.addStatement(sql, hasSucceeded)
		}
	}
	return nil
}

// parsePostgresStatement returns the SQL of a message that reports an execution. A message with a duration is logged
// after the statement succeeded.
func parsePostgresStatement(message string) (sql string, hasSucceeded bool) {
	hasSucceeded = strings.HasPrefix(message, "duration: ")
	if hasSucceeded {
		_, message, _ = strings.Cut(message, " ms")
		message = strings.TrimLeft(message, " ")
	}
	label, sql, _ := strings.Cut(message, ": ")
	if label == "statement" || strings.HasPrefix(label, "execute ") && !strings.HasPrefix(label, "execute fetch from ") {
		return strings.TrimSpace(sql), hasSucceeded
	}
	return "", false
}

func (p *postgresReader) addStatement(sql string, hasSucceeded bool) error {
	startedAt, err := p.rows.ParseTime(csvlogTime)
	if err != nil { // abbreviations such as CST and IST are ambiguous, so ignore the time zone
		var retryErr error
		startedAt, retryErr = tabular.ParseTime(strings.TrimRightFunc(p.rows.CellText(csvlogTime), unicode.IsLetter))
		if retryErr != nil {
			return err
		}
	}
	id := p.rows.CellText(csvlogSessionID)
	session := p.sessions[id]
	if session == nil {
		session = &postgresSession{lastRecord: queryRecord{user: strings.Clone(p.rows.CellText(csvlogUser))}}
		p.sessions[strings.Clone(id)] = session
	}
	session.lastRecord = queryRecord{line: p.rows.RowLine(), queryID: id + ":" + p.rows.CellText(csvlogSessionLine), user: session.lastRecord.user, startedAt: startedAt}
	session.lastSQLHash = xxhash.Sum64String(sql)
	if hasSucceeded {
		session.lastSQLHash = 0
	}
	rec := session.lastRecord
	rec.sessionID, rec.database, rec.sql = id, p.rows.CellText(csvlogDatabase), sql
	if prepared, found := strings.CutPrefix(p.rows.CellText(csvlogDetail), "prepare: "); found {
		rec.sql = preparePrefixPattern().ReplaceAllString(prepared, "")
	} else if len(sql) > len("prepare") && strings.EqualFold(sql[:len("prepare")], "prepare") {
		return nil // each EXECUTE is counted instead
	}
	p.queue.addRecord(rec)
	p.trackTransaction(session, sql)
	return nil
}

var preparePrefixPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)^.*?\bprepare\s.*?\sas\s`) })

// trackTransaction updates the open transaction of s from the first and last statements in sql.
func (p *postgresReader) trackTransaction(s *postgresSession, sql string) {
	sql = strings.TrimRight(sql, "; \t\r\n")
	splitWords := func(text string) []string {
		return append(strings.FieldsFunc(strings.ToLower(text[:min(len(text), 100)]), func(r rune) bool { return r <= ' ' || r == ';' }), "")
	}
	if first := splitWords(sql[:min(len(sql), len("begin "))])[0]; first == "begin" || first == "start" {
		s.inTransaction = true
	}
	if !s.inTransaction {
		return
	}
	s.transaction = append(s.transaction, s.lastRecord)
	last := splitWords(sql[strings.LastIndexByte(sql, ';')+1:])
	switch name := last[max(0, len(last)-2)]; {
	case last[0] == "savepoint":
		if s.savepoints == nil {
			s.savepoints = map[string]int{}
		}
		s.savepoints[name] = len(s.transaction)
	case last[0] == "rollback" && strings.Contains(strings.Join(last, " "), " to "):
		p.rollBack(s, s.savepoints[name])
	case last[0] == "rollback" || last[0] == "abort":
		p.rollBack(s, 0)
		fallthrough
	case last[0] == "commit" || last[0] == "end":
		s.inTransaction, s.transaction, s.savepoints = false, nil, nil
	}
}

// handleError marks the statement that the current error row refers to as failed, and rolls back the transaction to its
// last savepoint.
func (p *postgresReader) handleError(s *postgresSession) {
	if s == nil {
		return
	}
	query, tag := p.rows.CellText(csvlogQuery), p.rows.CellText(csvlogCommandTag)
	// A statement that fails to parse or bind is never logged as executed, so its error does not refer to the previous
	// statement.
	refersToLast := xxhash.Sum64String(query) == s.lastSQLHash || query == "" && s.lastSQLHash != 0 && p.rows.CellText(csvlogSeverity) == "ERROR" && !strings.HasPrefix(tag, "idle")
	if refersToLast && tag != "PARSE" && tag != "BIND" {
		s.lastRecord.flags = eventFailed
		p.queue.addRecord(s.lastRecord)
	}
	start := 0
	for _, index := range s.savepoints {
		start = max(start, index)
	}
	s.lastSQLHash = 0
	p.rollBack(s, start)
}

// rollBack marks the statements of the open transaction from index start on as rolled back.
func (p *postgresReader) rollBack(s *postgresSession, start int) {
	start = min(start, len(s.transaction))
	for _, rec := range s.transaction[start:] {
		rec.flags = eventRolledBack
		p.queue.addRecord(rec)
	}
	s.transaction = s.transaction[:start]
}
