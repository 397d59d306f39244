package transfer

import (
	"context"
	"fmt"

	"github.com/go-sql-driver/mysql"
)

// infileLoader loads rows with one LOAD DATA statement per batch, because a single statement would time out on a slow
// source.
type infileLoader struct {
	ctx                       context.Context
	target                    *mysqlTarget
	name, statement           string
	lines                     []byte
	pendingCount, loadedCount int64
}

func (l *infileLoader) addRow(row []cellValue) error {
	l.lines, l.pendingCount = appendLine(l.lines, row, ""), l.pendingCount+1
	if len(l.lines) >= maxBatchBytes {
		return l.flush()
	}
	return nil
}

func (l *infileLoader) flush() error {
	if l.pendingCount == 0 {
		return nil
	}
	result, err := l.target.ExecContext(l.ctx, l.statement)
	if err == nil {
		err = l.target.checkWarnings(l.ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", formatRowRange(l.loadedCount, l.pendingCount), err)
	}
	loadedCount, err := result.RowsAffected()
	l.lines, l.pendingCount, l.loadedCount = l.lines[:0], 0, l.loadedCount+loadedCount
	return err
}

func (l *infileLoader) finish(cause error) (int64, error) {
	defer mysql.DeregisterReaderHandler(l.name)
	if cause != nil {
		return 0, cause
	}
	err := l.flush()
	return l.loadedCount, err
}
