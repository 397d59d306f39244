package rules

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"riffle/internal/textdecode"
	"riffle/model"
)

// Baseline lists accepted findings. It is stored as JSON Lines.
type Baseline []BaselineEntry

// BaselineEntry identifies a finding by its stable parts only, so that it still matches when the message or its figures change.
type BaselineEntry struct {
	Rule        string   `json:"rule"`
	Node        model.ID `json:"node"`
	Column      string   `json:"column,omitempty"`
	RelatedNode model.ID `json:"other,omitempty"`
}

// NewBaseline returns a baseline that accepts findings. Entries are sorted by rule and ID, not by rank, to keep diffs of
// the file small.
func NewBaseline(g *model.Graph, findings []Finding) Baseline {
	b := make(Baseline, len(findings))
	for i, f := range findings {
		b[i] = BaselineEntry{Rule: f.Rule.Name, Node: g.ID(f.Node), Column: f.Column}
		if f.RelatedNode != model.NoNode {
			b[i].RelatedNode = g.ID(f.RelatedNode)
		}
	}
	slices.SortFunc(b, func(x, y BaselineEntry) int {
		return cmp.Or(cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Node, y.Node), cmp.Compare(x.Column, y.Column), cmp.Compare(x.RelatedNode, y.RelatedNode))
	})
	return b
}

// Write writes b to out as JSON Lines.
func (b Baseline) Write(out io.Writer) error {
	w := bufio.NewWriter(out)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, entry := range b {
		_ = encoder.Encode(entry) // Flush returns the first error
	}
	return w.Flush()
}

// ReadBaseline parses the file at path, skipping blank lines and # comments. An empty path gives an empty baseline.
func ReadBaseline(path string) (Baseline, error) {
	if path == "" {
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read baseline: %w; create one with `riffle check --write-baseline FILE`", err)
	}
	var b Baseline
	names := ListNames()
	for i, line := range bytes.Split(textdecode.DecodeBytes(content), []byte("\n")) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		var entry BaselineEntry
		if json.Unmarshal(line, &entry) != nil || !entry.Node.IsValid() {
			err = errors.New(`expected one accepted finding a line, such as {"rule":"unowned","node":"table:core.orders"}`)
		} else if !slices.Contains(names, entry.Rule) {
			err = ValidateName(entry.Rule)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		b = append(b, entry)
	}
	return b, nil
}

// baselineKey is a BaselineEntry with its IDs resolved to node indexes and its column in lower case.
type baselineKey struct {
	rule, column      string
	node, relatedNode model.NodeIndex
}

// baselineMatcher matches findings against a baseline, and records which entries were matched.
type baselineMatcher struct {
	isMatched       map[baselineKey]bool
	unresolvedRules []string // the rule name of each entry whose nodes no longer exist
}

// newMatcher looks up the entries' nodes in g by any of their IDs, so an entry still matches after a merge changes a node's
// primary ID.
func (b Baseline) newMatcher(g *model.Graph) baselineMatcher {
	matcher := baselineMatcher{isMatched: make(map[baselineKey]bool, len(b))}
	for _, entry := range b {
		n, found := g.Find(entry.Node)
		related, foundRelated := g.Find(entry.RelatedNode)
		if found && (foundRelated || entry.RelatedNode == "") {
			matcher.isMatched[baselineKey{entry.Rule, strings.ToLower(entry.Column), n, related}] = false
		} else {
			matcher.unresolvedRules = append(matcher.unresolvedRules, entry.Rule)
		}
	}
	return matcher
}

func (m baselineMatcher) matchFinding(f Finding) bool {
	key := baselineKey{f.Rule.Name, strings.ToLower(f.Column), f.Node, f.RelatedNode}
	_, isAccepted := m.isMatched[key]
	if isAccepted {
		m.isMatched[key] = true
	}
	return isAccepted
}

func (m baselineMatcher) countUnmatched(wasChecked func(rule string) bool) int {
	ruleNames := m.unresolvedRules
	for key, isMatched := range m.isMatched {
		if !isMatched {
			ruleNames = append(ruleNames, key.rule)
		}
	}
	return len(slices.DeleteFunc(ruleNames, func(rule string) bool { return !wasChecked(rule) }))
}
