package search

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"riffle/model"
)

// Query is a parsed search: words and filters. The zero value matches every node.
type Query struct {
	text        string     // the input, without the filters
	words       []string   // of text, case-folded
	joinedWords string     // the concatenation of words
	lastPart    string     // the last name part of text, case-folded
	idKind      model.Kind // the part of text before the colon, if text has the form of an ID
	filters     []queryFilter
}

// queryFilter matches a node that has any of its values.
type queryFilter struct {
	key       string
	values    []string
	isNegated bool
}

const maxWords = 64

// ParseQuery parses the text that a user typed. A filter that has no value yet is ignored.
func ParseQuery(text string) (Query, error) {
	var q Query
	var textFields []string
	for _, field := range splitOutsideQuotes(text, unicode.IsSpace) {
		name, isNegated := strings.CutPrefix(field, "-")
		key, values, found := strings.Cut(name, ":")
		key = strings.ToLower(key)
		if !found || !slices.Contains([]string{"kind", "owner", "tag", "col", "source", "is"}, key) {
			textFields = append(textFields, field)
		} else if err := q.addFilter(key, values, isNegated); err != nil {
			return Query{}, err
		}
	}
	q.text = strings.Join(textFields, " ")
	q.words = splitWords(q.text)
	if len(q.words) > maxWords {
		return Query{}, fmt.Errorf("the search has %d words; the limit is %d", len(q.words), maxWords)
	}
	_, last := splitName(q.text)
	q.joinedWords, q.lastPart = strings.Join(q.words, ""), foldText(last)
	if id := model.ID(q.text); id.IsValid() && id.Key()[0] != ' ' {
		q.idKind = id.Kind()
	}
	if strings.Trim(q.text, `_.-/:*"' `) == "" {
		q.text = ""
	}
	return q, nil
}

func (q *Query) addFilter(key, list string, isNegated bool) error {
	var values []string
	for _, value := range splitOutsideQuotes(list, func(r rune) bool { return r == ',' }) {
		value = strings.TrimSpace(strings.Trim(value, `"'`))
		if value == "" {
			continue
		}
		if _, known := findState(value); key == "is" && !known {
			return fmt.Errorf("unknown filter is:%s; expected one of %s", value, strings.Join(ListStateFilters(), ", "))
		}
		values = append(values, value)
	}
	// Repeated filters of these keys are combined with OR: a node has only one kind, and users list several owners or
	// sources to see the nodes of any of them.
	existingIndex := slices.IndexFunc(q.filters, func(f queryFilter) bool { return f.key == key && f.isNegated == isNegated })
	if existingIndex >= 0 && (key == "kind" || key == "owner" || key == "source") {
		q.filters[existingIndex].values = append(q.filters[existingIndex].values, values...)
	} else if len(values) > 0 {
		q.filters = append(q.filters, queryFilter{key, values, isNegated})
	}
	return nil
}

// splitOutsideQuotes splits text at the separators outside quotes. A quote opens only where a value may start, so the
// apostrophe in O'Brien does not.
func splitOutsideQuotes(text string, isSeparator func(rune) bool) []string {
	var fields []string
	start, quote, previous := 0, rune(0), ' '
	for offset, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case (r == '"' || r == '\'') && (offset == 0 || previous == ':' || previous == ',' || r == '"' && unicode.IsSpace(previous)):
			quote = r
		case isSeparator(r):
			fields, start = append(fields, text[start:offset]), offset+len(string(r))
		}
		previous = r
	}
	return slices.DeleteFunc(append(fields, text[start:]), func(field string) bool { return field == "" })
}

// HasWords reports whether the query has more than filters.
func (q Query) HasWords() bool { return q.text != "" }
