package lineage

import (
	"slices"
	"strings"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// nameResolver resolves column references against a chain of scopes.
type nameResolver struct{ *resolverState }

// resolveColumnRef resolves the column reference path. If path is qualified with a source, it also returns that
// source's binding.
func (r *nameResolver) resolveColumnRef(currentScope *scope, path []syntax.Ident, pos int32) (dataflow.ValueID, *sourceBinding) {
	if slices.ContainsFunc(path, func(part syntax.Ident) bool { return part.HasPlaceholder }) {
		return r.reportUnresolvedColumn(path, pos), nil
	}
	for s := currentScope; s != nil && len(path) > 1; s = s.parent {
		r.graph.ChargeSteps(1)
		for n := 1; n < min(len(path), 5); n++ {
			if b := s.findBinding(path[:n]); b != nil {
				return r.resolveQualifiedName(b, path[n:], pos), b
			}
		}
	}
	if len(path) > 1 && r.stmt.Variables[path[0].Key] == syntax.VariableAssignedFromQuery { // a field of a loop variable or of a trigger's row
		return r.reportVariable(path[0], pos), nil
	}
	if len(path) > 1 {
		if i := r.graph.FindColumn(&currentScope.sourceColumns, joinPath(path)); i >= 0 {
			return currentScope.sourceColumns.Columns[i].Value, nil
		}
	}
	if value, ok := r.resolveNamedExpr(currentScope, path[0].Key); ok {
		return r.graph.SelectFieldPath(value, path[1:]...), nil
	}
	for s := currentScope; s != nil; s = s.parent {
		if value, ok := r.resolveUnqualifiedName(s, path, pos); ok {
			return value, nil
		}
	}
	return r.reportUnresolvedColumn(path, pos), nil
}

// resolveNamedExpr resolves a named expression in the scope that uses it.
func (r *nameResolver) resolveNamedExpr(currentScope *scope, name syntax.NameKey) (dataflow.ValueID, bool) {
	for s := currentScope; s != nil; s = s.parent {
		r.graph.ChargeSteps(1)
		if expr, ok := s.namedExprs[name]; ok {
			r.enterNesting()
			delete(s.namedExprs, name)
			value := r.exprs.resolveExpr(currentScope, expr)
			s.namedExprs[name] = expr
			r.leaveNesting()
			return value, true
		}
	}
	return 0, false
}

// resolveQualifiedName resolves path, the part of a reference after its qualifier, in the source b.
func (r *nameResolver) resolveQualifiedName(b *sourceBinding, path []syntax.Ident, pos int32) dataflow.ValueID {
	rel := b.relation
	c, match := r.graph.LookupColumn(rel, path[0])
	if match != dataflow.NoMatch {
		return r.graph.SelectFieldPath(r.resolveMatch(c, match, path[0], pos), path[1:]...)
	}
	if i := r.graph.FindColumn(rel, joinPath(path)); i >= 0 {
		return rel.Columns[i].Value
	}
	if v := r.graph.Vertices[rel.RowsValue]; v.Kind == dataflow.RowsVertex && r.graph.Tables[v.Table].Relation == rel { // the catalog may be stale, so trust the SQL
		return r.graph.ResolveColumnValue(v.Table, path[0])
	}
	if i := r.graph.FindColumn(rel, syntax.Ident{Key: b.alias}); i >= 0 { // a field of a column with the same name as its source
		return r.graph.SelectFieldPath(rel.Columns[i].Value, path...)
	}
	return r.reportUnresolvedColumn(path, pos)
}

// resolveUnqualifiedName resolves a name, or a column with fields, within one scope.
func (r *nameResolver) resolveUnqualifiedName(currentScope *scope, path []syntax.Ident, pos int32) (dataflow.ValueID, bool) {
	name := path[0]
	aliasIndex := -1
	if name.Key != currentScope.currentAlias {
		aliasIndex = r.graph.FindColumn(&currentScope.aliases, name)
	}
	if aliasIndex >= 0 && currentScope.aliasVisibility == aliasesTakePrecedence {
		return r.graph.SelectFieldPath(currentScope.aliases.Columns[aliasIndex].Value, path[1:]...), true
	}
	c, match := r.graph.LookupColumn(&currentScope.sourceColumns, name)
	switch {
	case match == dataflow.CertainMatch:
	case aliasIndex >= 0 && (match == dataflow.NoMatch || currentScope.aliasVisibility == aliasesUnlessKnownColumn && !currentScope.prefersColumn(aliasIndex)):
		return r.graph.SelectFieldPath(currentScope.aliases.Columns[aliasIndex].Value, path[1:]...), true
	case r.stmt.Variables[name.Key] == syntax.VariableAssignedFromQuery:
		return r.reportVariable(name, pos), true
	case r.stmt.Variables[name.Key] == syntax.VariableDeclared, currentScope.hasConnectBy && strings.EqualFold(name.Text, "level"), r.isPseudoColumn(name):
		return 0, true
	case len(path) > 1 && !r.hasRule(structFields):
		return 0, false
	case len(path) == 1 && r.hasRule(rowValues):
		// If a column may also have the name, it means the row only for an explicit alias or a row argument, and as a
		// whole select list item only if it is short enough to be a typical alias.
		const maxShortAliasLength = 2
		b := currentScope.findBinding(path)
		if b != nil && (match == dataflow.NoMatch ||
			(b.hasExplicitAlias || currentScope.expectsRow) && (!currentScope.inBareColumn || len(name.Text) <= maxShortAliasLength)) {
			return r.resolveRowValue(b), true
		}
	}
	if match == dataflow.NoMatch {
		return 0, false
	}
	return r.graph.SelectFieldPath(r.resolveMatch(c, match, name, pos), path[1:]...), true
}

// resolveRowValue returns a source's whole row.
func (r *nameResolver) resolveRowValue(b *sourceBinding) dataflow.ValueID {
	if slices.ContainsFunc(b.relation.Columns, func(c dataflow.Column) bool { return c.Wildcard != nil && c.Wildcard.IsUnnestedFields }) { // an unnested value
		return r.graph.CombineColumns(b.relation.Columns)
	}
	return r.graph.NewRecord(b.relation)
}

// prefersColumn reports whether a name that matches the alias at aliasIndex must mean a column instead, because
// referring to the alias would be pointless: SELECT a AS b, b AS a, and SELECT 'x' AS c … WHERE c = 'y'.
func (s *scope) prefersColumn(aliasIndex int) bool {
	c := s.aliases.Columns[aliasIndex]
	return s.inBareColumn && slices.Contains(s.bareColumnAliases, c.Key) || s.inWhere && c.Value == 0
}

func (r *nameResolver) reportVariable(name syntax.Ident, pos int32) dataflow.ValueID {
	r.addIssue(int(pos), UnresolvedColumn, "the variable "+name.Text+" holds a value from another statement")
	return r.graph.UnknownValue
}

func (r *nameResolver) reportUnresolvedColumn(path []syntax.Ident, pos int32) dataflow.ValueID {
	name := joinPath(path)
	if slices.ContainsFunc(path, func(part syntax.Ident) bool { return part.HasPlaceholder }) {
		r.addIssue(int(pos), UnresolvedColumn, "a template stands for a value or a column")
	} else {
		r.addIssue(int(pos), UnresolvedColumn, unknownColumnReason+name.Text)
	}
	return r.graph.UnknownValue
}

func joinPath(path []syntax.Ident) syntax.Ident {
	if len(path) == 1 {
		return path[0]
	}
	parts := make([]string, len(path))
	for i, part := range path {
		parts[i] = part.Text
	}
	return syntax.NewIdent(strings.Join(parts, "."))
}

func (r *nameResolver) isPseudoColumn(name syntax.Ident) bool {
	return slices.ContainsFunc(r.session.config.pseudoColumns, func(pseudo string) bool {
		return len(pseudo) == len(name.Text) && strings.EqualFold(pseudo, name.Text) && (!name.IsQuoted || pseudo[0] == '$')
	})
}

func (r *nameResolver) resolveMatch(c dataflow.Column, match dataflow.MatchKind, name syntax.Ident, pos int32) dataflow.ValueID {
	switch {
	case match == dataflow.AmbiguousMatch:
		r.addIssue(int(pos), UnresolvedColumn, name.Text+" may come from any of several tables whose columns are not known")
		if c.Value == 0 {
			return r.graph.UnknownValue
		}
	case c.Wildcard != nil:
		return r.graph.ResolveWildcardColumn(c, name)
	}
	return c.Value
}
