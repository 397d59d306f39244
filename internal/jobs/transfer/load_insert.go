package transfer

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strconv"

	"riffle/importer/connection"
)

// maxBatchBytes is the batch size that triggers a flush. Redshift limits statements to 16 MB, and older MySQL limits
// packets to 4 MB.
const maxBatchBytes = 1 << 20

// insertLoader loads rows with parameterized multi-row INSERT statements.
type insertLoader struct {
	ctx           context.Context
	target        *baseTarget
	columns       []column
	maxParameters int          // per statement
	afterBatch    func() error // optional; called after each statement

	statement               []byte
	prefixLength, batchSize int
	args                    []any
	preparedStatement       *sql.Stmt
	preparedSQL             string
	sentCount, loadedCount  int64
	pendingCount            int64
}

func newInsertLoader(ctx context.Context, target *baseTarget, verb string, columns []column, maxParameters int) *insertLoader {
	prefix := fmt.Appendf(nil, "%s INTO %s (%s) VALUES ", verb, target.quotedName(), formatColumnList(target.engine, columns))
	return &insertLoader{ctx: ctx, target: target, columns: columns, maxParameters: maxParameters, statement: prefix, prefixLength: len(prefix)}
}

func (l *insertLoader) addRow(row []cellValue) error {
	l.pendingCount++
	if l.pendingCount > 1 {
		l.statement = append(l.statement, ',')
	}
	separator := byte('(')
	for i, v := range row {
		l.statement, separator, l.batchSize = append(l.statement, separator), ',', l.batchSize+len(v.text)
		if err := l.addValue(v, &l.columns[i]); err != nil {
			return err
		}
	}
	l.statement = append(l.statement, ')')
	if len(l.args)+len(row) > l.maxParameters || l.batchSize >= maxBatchBytes {
		return l.flush()
	}
	return nil
}

func (l *insertLoader) addValue(v cellValue, c *column) (err error) {
	var arg any
	switch engine := l.target.engine; {
	case v.kind == kindNull:
	case v.kind == kindBinary && engine == connection.Redshift: // FROM_HEX takes only a literal
		l.statement, l.batchSize = fmt.Appendf(l.statement, "FROM_HEX('%s')", v.text), l.batchSize+len("FROM_HEX('')")
		return nil
	case v.kind == kindBinary:
		arg, err = hex.AppendDecode([]byte{}, v.text)
	case v.kind == kindInteger && engine == connection.SQLite:
		arg, err = strconv.ParseInt(string(v.text), 10, 64)
	case v.kind == kindFloat64 && engine == connection.SQLite:
		arg, err = v.parseFloat()
	case c.baseName == "bit" && engine == connection.MySQL:
		arg, err = strconv.ParseUint(string(v.text), 10, 64)
	default:
		arg = string(v.text)
	}
	l.args = append(l.args, arg)
	if l.target.engine == connection.Redshift {
		l.statement = strconv.AppendInt(append(l.statement, '$'), int64(len(l.args)), 10)
		if c.kind != kindText && c.kind != kindOther && c.kind != kindBinary { // cast, so that the type is not inferred from other rows
			l.statement = append(append(l.statement, "::"...), c.declaration...)
		}
	} else {
		l.statement = append(l.statement, '?')
	}
	return err
}

func (l *insertLoader) flush() error {
	if l.pendingCount == 0 {
		return nil
	}
	result, err := l.execBatch()
	if err == nil && l.afterBatch != nil {
		err = l.afterBatch()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", formatRowRange(l.sentCount, l.pendingCount), addPostgresContext(err))
	}
	loadedCount, err := result.RowsAffected()
	l.loadedCount, l.sentCount = l.loadedCount+loadedCount, l.sentCount+l.pendingCount
	l.statement, l.args, l.batchSize, l.pendingCount = l.statement[:l.prefixLength], l.args[:0], 0, 0
	return err
}

func (l *insertLoader) execBatch() (result sql.Result, err error) {
	if l.target.engine == connection.Redshift {
		return l.target.ExecContext(l.ctx, string(l.statement), l.args...)
	}
	if l.preparedSQL != string(l.statement) {
		l.closePrepared()
		l.preparedStatement, err = l.target.PrepareContext(l.ctx, string(l.statement))
		if err != nil {
			return nil, err
		}
		l.preparedSQL = string(l.statement)
	}
	return l.preparedStatement.ExecContext(l.ctx, l.args...)
}

func (l *insertLoader) closePrepared() {
	if l.preparedStatement != nil {
		_ = l.preparedStatement.Close() // on failure the statement is freed with the connection
	}
}

func (l *insertLoader) finish(cause error) (int64, error) {
	defer l.closePrepared()
	if cause != nil {
		return 0, cause
	}
	err := l.flush()
	return l.loadedCount, err
}

func formatRowRange(offset, count int64) string {
	if count == 1 {
		return fmt.Sprint("row ", offset+1)
	}
	return fmt.Sprintf("rows %d to %d", offset+1, offset+count)
}
