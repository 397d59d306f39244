package rules

import "riffle/model"

// Finding is one violation of a rule.
type Finding struct {
	Rule *Rule
	ColumnRef
	RelatedNode     model.NodeIndex // the second node involved, or NoNode
	Message         string          // a predicate whose subject is the node's name
	SuggestedConfig string          // TOML configuration that would resolve the finding
	Path            *Path
	pathTextLength  int // length in bytes of the suffix of Message that formats Path
}

// MessageWithoutPath returns Message without the formatted path, for views that draw Path separately.
func (f Finding) MessageWithoutPath() string { return f.Message[:len(f.Message)-f.pathTextLength] }

// attachPath sets f.Path and appends the formatted path to f.Message.
func (f *Finding) attachPath(g *model.Graph, path *Path) *Finding {
	pathText := ": " + path.formatSteps(g)
	f.Path, f.Message, f.pathTextLength = path, f.Message+pathText, len(pathText)
	return f
}
