package demo

import (
	"context"
	"database/sql"
	"fmt"
	"hash/fnv"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// PopulateWarehouse fills the warehouse tables up to the date of now, unless they are already up to date. The raw rows of each day
// are deterministic, and tables that jobs have added are preserved.
func (d Directory) PopulateWarehouse(ctx context.Context, now time.Time) error {
	c, err := readCompany()
	if err != nil {
		return err
	}
	stampPath, stamp := d.joinPath("stocked"), computeVersionStamp(c, now)
	isUpToDate := func() bool {
		text, _ := os.ReadFile(stampPath)
		_, err := os.Stat(d.joinPath("warehouse.db"))
		return string(text) == stamp && err == nil
	}
	if isUpToDate() {
		return nil
	} else if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("creating the demo's warehouse: %w", err)
	}
	lock := flock.New(d.joinPath("lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if isUpToDate() {
		return nil
	} else if err := d.loadTables(ctx, c, now); err != nil {
		return fmt.Errorf("creating the demo's warehouse in %s: %w", d, err)
	} else if err := d.createJobsDirectory(); err != nil {
		return err
	}
	return os.WriteFile(stampPath, []byte(stamp), 0o600)
}

// computeVersionStamp returns a string that changes with the date and with the table definitions.
func computeVersionStamp(c *companySpec, now time.Time) string {
	hash := fnv.New64a()
	for _, t := range c.Tables {
		fmt.Fprint(hash, t.Name, t.Columns, t.SQL)
	}
	return fmt.Sprintf("%s %x\n", now.Format(time.DateOnly), hash.Sum64())
}

func (d Directory) loadTables(ctx context.Context, c *companySpec, now time.Time) error {
	connection := d.BuildConnections()[WarehouseConnection]
	for _, name := range connection.Attach {
		file, err := os.OpenFile(d.joinPath(name), os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		file.Close()
	}
	address, err := connection.ParseAddress(func(string) string { return "" })
	if err != nil {
		return err
	}
	db, err := address.OpenWriter(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to undo
	l := &tableLoader{ctx: ctx, tx: tx, insertStatements: map[string]*sql.Stmt{}}
	w, columns := new(sourceGenerator), map[string][]columnSpec{}
	for _, t := range c.Tables {
		columns[t.Name] = w.parseColumns(t, columns)
		l.createTable(t.Name, columns[t.Name])
	}
	l.insertRawRows(now)
	for _, t := range c.Tables {
		l.deriveTable(t, columns[t.Name])
	}
	if l.err != nil {
		return l.err
	}
	return tx.Commit()
}

// tableLoader writes tables in one transaction, and keeps its first error.
type tableLoader struct {
	ctx              context.Context
	tx               *sql.Tx
	insertStatements map[string]*sql.Stmt
	err              error
}

func (l *tableLoader) execStatement(table, statement string) {
	if l.err != nil {
		return
	} else if _, err := l.tx.ExecContext(l.ctx, statement); err != nil {
		l.err = fmt.Errorf("%s: %w", table, err)
	}
}

func (l *tableLoader) createTable(table string, columns []columnSpec) {
	var definitions []string
	for _, c := range columns {
		definitions = append(definitions, c.Name+" "+strings.Replace(c.Type, "array(varchar)", "varchar", 1))
	}
	l.execStatement(table, "DROP TABLE IF EXISTS "+table+"; CREATE TABLE "+table+" ("+strings.Join(definitions, ", ")+")")
}

func (l *tableLoader) insertRow(table string, values ...any) {
	if l.insertStatements[table] == nil && l.err == nil {
		l.insertStatements[table], l.err = l.tx.PrepareContext(l.ctx, "INSERT INTO raw."+table+" VALUES (?"+strings.Repeat(", ?", len(values)-1)+")")
	}
	if l.err == nil {
		_, l.err = l.insertStatements[table].Exec(values...)
	}
}

// deriveTable fills t by running its SQL, rounds decimal values, and indexes the day and key columns.
func (l *tableLoader) deriveTable(t tableSpec, columns []columnSpec) {
	var names, values []string
	for _, c := range columns {
		value := c.Name
		switch {
		case strings.HasPrefix(c.Type, "decimal"):
			value = "round(" + value + ", 2)"
		case c.Type == "double":
			value = "round(" + value + ", 3)"
		case c.Type == "bigint":
			value = "CAST(" + value + " AS integer)"
		}
		names, values = append(names, c.Name), append(values, value)
	}
	if query := translateToSQLite(t); query != "" {
		l.execStatement(t.Name, "WITH q ("+strings.Join(names, ", ")+") AS ("+query+") INSERT INTO "+t.Name+" SELECT "+strings.Join(values, ", ")+" FROM q")
	}
	_, tableName, _ := strings.Cut(t.Name, ".")
	for _, name := range names {
		if name == "day" || name == t.KeyColumn {
			l.execStatement(t.Name, "CREATE INDEX "+t.Name+"_"+name+" ON "+tableName+" ("+name+")")
		}
	}
}

// translateToSQLite returns the SQL of t in the SQLite dialect. It supplies queries for the two tables that have no SQL
// in the catalog.
func translateToSQLite(t tableSpec) string {
	switch t.Name {
	case "core.fct_fuel":
		return "select vessel_id, day, sum(miles) * (38 + vessel_id * 3 + unixepoch(day) / 86400 % 5) from core.fct_sailings where minutes_late is not null group by 1, 2"
	case "core.sailing_lookup":
		return "select sailing_id, route, vessel_name, minutes_late is null from core.fct_sailings join core.dim_vessel using (vessel_id)"
	}
	return strings.NewReplacer(
		"date_diff('minute', due_at, left_at)", "(unixepoch(left_at) - unixepoch(due_at)) / 60",
		"date_trunc('month', settled_at)", "date(settled_at, 'start of month')",
		"date_trunc('week', c.worked_on)", "date(c.worked_on, '-6 days', 'weekday 1')",
		"count_if(", "sum(", "array_agg(", "json_group_array(",
		"day, step", "day, value", "unnest(pages) as p (step)", "json_each(pages)",
	).Replace(t.SQL)
}
