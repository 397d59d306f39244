package transfer

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
)

// forEachPartitionRow calls visit for each row that the target's partition currently holds.
func (r *transferRunner) forEachPartitionRow(ctx context.Context, p *loadPlan, visit func(row []sql.NullString)) error {
	d := r.target.base()
	row, scanTargets := make([]sql.NullString, len(p.targetColumns)), make([]any, len(p.targetColumns))
	for i := range row {
		scanTargets[i] = &row[i]
	}
	return d.forEachRow(ctx, "SELECT "+formatColumnList(d.engine, p.targetColumns)+" FROM "+d.quotedName()+" WHERE "+p.buildPartitionPredicate(), nil, scanTargets, func() { visit(row) })
}

// computeChecksum returns an order-independent checksum of the partition's rows.
func (r *transferRunner) computeChecksum(ctx context.Context, p *loadPlan) (string, error) {
	var rowCount, sum uint64
	var text []byte
	err := r.forEachPartitionRow(ctx, p, func(row []sql.NullString) {
		text = text[:0]
		for _, field := range row {
			text = fmt.Appendf(text, "%t %d %s", field.Valid, len(field.String), field.String)
		}
		hash := sha256.Sum256(text)
		rowCount, sum = rowCount+1, sum+binary.BigEndian.Uint64(hash[:])
	})
	return fmt.Sprintf("%d-%016x", rowCount, sum), err
}

// detectEarlierCommit reports whether the partition matches PendingChecksum, which means that an earlier attempt
// committed. If so, it counts and visits the stored rows as this run's result.
func (r *transferRunner) detectEarlierCommit(ctx context.Context, p *loadPlan) (bool, error) {
	if r.PendingChecksum == "" {
		return false, nil
	}
	if checksum, err := r.computeChecksum(ctx, p); err != nil || checksum != r.PendingChecksum {
		return false, err
	}
	var visitErr error
	names := r.listColumnNames()
	err := r.forEachPartitionRow(ctx, p, func(row []sql.NullString) {
		r.result.RowCount++
		if r.VisitRow != nil && visitErr == nil {
			visitErr = r.VisitRow(names, row)
		}
	})
	if err == nil {
		err = visitErr
	}
	return true, err
}

func (r *transferRunner) callBeforeCommit(ctx context.Context, p *loadPlan) error {
	if r.BeforeCommit == nil {
		return nil
	}
	checksum, err := r.computeChecksum(ctx, p)
	if err != nil {
		return err
	}
	return r.BeforeCommit(checksum)
}
