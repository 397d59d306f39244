package lineage

import (
	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// scope holds the names that the expressions of one SELECT can refer to.
type scope struct {
	parent              *scope
	bindings            []sourceBinding
	bindingIndexByAlias map[syntax.NameKey]int // built once there are many bindings
	sourceColumns       dataflow.Relation      // the columns of all the sources
	aliases             dataflow.Relation      // of the select list
	bareColumnAliases   []syntax.NameKey       // the aliases that only rename a column
	outputColumns       []dataflow.Column
	windows             []syntax.SelectItem
	namedExprs          map[syntax.NameKey]syntax.Expr // ClickHouse's WITH expr AS name
	filters             []dataflow.ValueID
	hasConnectBy        bool

	aliasVisibility aliasVisibility
	currentAlias    syntax.NameKey // the alias whose expression is being resolved
	inWhere         bool           // WHERE is being resolved
	expectsRow      bool           // the name being resolved is the argument of a function such as to_json
	inBareColumn    bool           // the select list item being resolved is only a column reference
}

// aliasVisibility is the precedence of the select list's aliases relative to source columns in a clause.
type aliasVisibility uint8

const (
	aliasesAsFallback        aliasVisibility = iota // only if no column can have the name
	aliasesUnlessKnownColumn                        // unless a column is known to have the name
	aliasesTakePrecedence
)

// sourceBinding associates a source's relation with the name that qualifies its columns.
type sourceBinding struct {
	alias            syntax.NameKey
	schema           syntax.NameKey // of a table without an alias
	hasExplicitAlias bool           // alias was written in the SQL, rather than taken from the table name
	relation         *dataflow.Relation
}

func (s *scope) addBinding(b sourceBinding) {
	const indexThreshold = 16
	s.bindings = append(s.bindings, b)
	if len(s.bindings) == indexThreshold {
		s.bindingIndexByAlias = map[syntax.NameKey]int{}
		for i, b := range s.bindings {
			s.bindingIndexByAlias[b.alias] = i
		}
	} else if s.bindingIndexByAlias != nil {
		s.bindingIndexByAlias[b.alias] = len(s.bindings) - 1
	}
}

// findBinding finds the source that a qualifier, such as t or db.schema.t, names.
func (s *scope) findBinding(qualifier []syntax.Ident) *sourceBinding {
	alias := qualifier[len(qualifier)-1].Key
	matches := func(b *sourceBinding) bool {
		return b.alias == alias && (len(qualifier) == 1 || !b.hasExplicitAlias && (b.schema == 0 || b.schema == qualifier[len(qualifier)-2].Key))
	}
	if s.bindingIndexByAlias != nil {
		i, ok := s.bindingIndexByAlias[alias]
		if !ok {
			return nil
		}
		if matches(&s.bindings[i]) {
			return &s.bindings[i]
		}
	}
	for i := range s.bindings {
		if matches(&s.bindings[i]) {
			return &s.bindings[i]
		}
	}
	return nil
}

func (s *scope) addFilter(n dataflow.ValueID) {
	if n != 0 {
		s.filters = append(s.filters, n)
	}
}
