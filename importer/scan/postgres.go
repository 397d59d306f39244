package scan

import (
	"slices"
	"strings"

	"riffle/importer/connection"
	"riffle/model"
)

// These queries also run on Redshift, whose catalog is that of PostgreSQL 8.0.
const (
	userSchemaFilter = `n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'`

	postgresSchemasQuery = `SELECT n.oid, n.nspname, pg_get_userbyid(n.nspowner), d.description
		FROM pg_namespace n LEFT JOIN pg_description d ON d.objoid = n.oid AND d.classoid = 'pg_namespace'::regclass
		WHERE ` + userSchemaFilter
	postgresTablesQuery = `SELECT c.oid, c.relnamespace, n.nspname, c.relname, c.relkind::text, pg_get_userbyid(c.relowner), d.description
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ` + userSchemaFilter + ` ORDER BY 3, 4`
	postgresColumnsQuery = `SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod), d.description
		FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = a.attnum
		WHERE a.attnum > 0 AND NOT a.attisdropped AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ` + userSchemaFilter + ` ORDER BY a.attrelid, a.attnum`
	postgresForeignKeysQuery = `SELECT conrelid, confrelid FROM pg_constraint WHERE contype = 'f'`
)

// These queries run only on PostgreSQL.
const (
	postgresGroupsQuery           = `SELECT rolname FROM pg_roles WHERE NOT rolcanlogin`
	postgresPartitionsQuery       = `SELECT i.inhrelid, i.inhparent FROM pg_inherits i JOIN pg_class p ON p.oid = i.inhparent WHERE p.relkind = 'p'`
	postgresViewDependenciesQuery = `SELECT DISTINCT r.ev_class, d.refobjid FROM pg_rewrite r
		JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
		WHERE r.ev_type = '1' AND d.refobjid <> r.ev_class ORDER BY 1, 2`
	// reltuples is -1 for a table that was never analyzed (0 before version 14), so fall back to the live tuple count.
	postgresSizesQuery = `SELECT c.oid, pg_total_relation_size(c.oid),
			CASE WHEN c.reltuples > 0 THEN c.reltuples::bigint WHEN pg_relation_size(c.oid) = 0 THEN 0 ELSE nullif(pg_stat_get_live_tuples(c.oid), 0) END
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'm') AND ` + userSchemaFilter
)

// postgresLister lists a PostgreSQL or Redshift database. Its maps are keyed by OID.
type postgresLister struct {
	*Scan
	*queryRunner
	database   string
	byOID      tablesByKey[string]
	names      map[string][]string // includes excluded tables
	parents    map[string]string   // parent OID by partition OID
	groupRoles map[string]bool
	viewOIDs   []string
}

func (s *Scan) listPostgres(q *queryRunner) error {
	p := &postgresLister{Scan: s, queryRunner: q, byOID: tablesByKey[string]{}, names: map[string][]string{}, parents: map[string]string{}, groupRoles: map[string]bool{}}
	// With only pg_catalog on the search path, pg_get_viewdef qualifies every table name.
	s.reader.SetupStatements = []string{"SET LOCAL search_path TO pg_catalog"}
	isRedshift := s.address.Kind == connection.Redshift
	q.forEachRow("SELECT current_database(), version()", func(row []string) {
		p.database, isRedshift = row[0], isRedshift || strings.Contains(row[1], "Redshift")
	})
	s.canonicalURL = string(s.address.Kind) + "://" + s.address.FormatHostPort() + "/" + p.database
	if isRedshift {
		s.location.Platform = "redshift"
	} else {
		s.reader.SetupStatements = append(s.reader.SetupStatements, "SET LOCAL lock_timeout TO '20s'")
		q.forEachRow(postgresGroupsQuery, func(row []string) { p.groupRoles[row[0]] = true })
		q.forEachRow(postgresPartitionsQuery, func(row []string) { p.parents[row[0]] = row[1] })
	}
	schemas := p.listTables()
	q.forEachRow(postgresColumnsQuery, func(row []string) { p.byOID.getOrPlaceholder(row[0]).addColumn(row[1], row[2], row[3]) })
	q.forEachRow(postgresForeignKeysQuery, func(row []string) {
		if t, name := p.byOID.getOrPlaceholder(row[0]), p.names[p.findPartitionRoot(row[1])]; name != nil {
			t.referencedTables = append(t.referencedTables, s.newTableID(name...))
		}
	})
	// pg_get_viewdef locks a view's tables until the transaction ends, and the lock table is limited, so query in
	// batches.
	for batch := range slices.Chunk(p.viewOIDs, 200) {
		q.forEachRow("SELECT oid, pg_get_viewdef(oid, true) FROM pg_class WHERE oid IN ("+strings.Join(batch, ",")+")", func(row []string) {
			p.byOID[row[0]].view.sql = strings.TrimSpace(row[1])
		})
	}
	if isRedshift {
		p.readRedshiftDetails(schemas)
	} else {
		p.readPostgresDetails()
	}
	return q.err
}

// listTables lists the schemas and tables, and returns the schemas by name.
func (p *postgresLister) listTables() map[string]*scannedSchema {
	schemas := map[string]*scannedSchema{}
	p.forEachRow(postgresSchemasQuery, func(row []string) {
		if added := p.addSchema(p.database, row[1]); added != nil {
			schemas[row[1]], added.Description, added.owner = added, row[3], p.resolveOwner(row[2])
		}
	})
	p.forEachRow(postgresTablesQuery, func(row []string) {
		oid, kind := row[0], row[4]
		p.names[oid] = []string{p.database, row[2], row[3]}
		if p.parents[oid] != "" {
			return
		}
		t := p.addTable(schemas[row[2]], row[3])
		p.byOID[oid], t.owner = t, p.resolveOwner(row[5])
		t.Description, _ = connection.CutJobMarker(row[6])
		t.Props.SetText(model.PropType, map[string]string{"v": "view", "m": "materialized view", "f": "foreign table"}[kind])
		switch {
		case kind == "f":
			t.readRows = nil
		case kind == "p":
			t.Props.SetInt(model.PropPartitions, 0)
		case kind != "r" && t.isIncluded():
			t.view, p.viewOIDs = &viewDefinition{database: p.database, schema: "pg_catalog"}, append(p.viewOIDs, oid)
		}
	})
	return schemas
}

func (p *postgresLister) resolveOwner(role string) model.ID {
	if role == "pg_database_owner" { // a pseudo-role for the database's owner
		return ""
	}
	return newOwnerID(role, p.groupRoles[role])
}

// findPartitionRoot returns the OID of the top-level table that the partition oid belongs to, or oid itself.
func (p *postgresLister) findPartitionRoot(oid string) string {
	for p.parents[oid] != "" {
		oid = p.parents[oid]
	}
	return oid
}

func (p *postgresLister) readPostgresDetails() {
	p.forEachRow(postgresViewDependenciesQuery, func(row []string) {
		if t, name := p.byOID.getOrPlaceholder(row[0]), p.names[row[1]]; t.view != nil && name != nil {
			t.view.dependencies = append(t.view.dependencies, name)
		}
	})
	hasChildren := map[string]bool{}
	for _, parent := range p.parents {
		hasChildren[parent] = true
	}
	for oid := range p.parents {
		t := p.byOID.getOrPlaceholder(p.findPartitionRoot(oid))
		if p.names[oid] != nil {
			t.partitions = append(t.partitions, p.names[oid])
		}
		if !hasChildren[oid] {
			t.addCount(model.PropPartitions, "1")
		}
	}
	hasUnknownRowCount := map[*scannedTable]bool{}
	p.tryForEachRow("sizes", postgresSizesQuery, func(row []string) {
		t := p.byOID.getOrPlaceholder(p.findPartitionRoot(row[0]))
		t.addCount(model.PropBytes, row[1])
		t.addCount(model.PropRows, row[2])
		if p.findPartitionRoot(row[0]) != row[0] {
			t.updateMaximum(model.PropLargestPartition, row[1])
		}
		hasUnknownRowCount[t] = hasUnknownRowCount[t] || row[2] == ""
	})
	for t, isUnknown := range hasUnknownRowCount {
		t.Props = slices.DeleteFunc(t.Props, func(prop model.Prop) bool { return isUnknown && prop.Key == model.PropRows })
	}
}
