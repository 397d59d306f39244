package catalog

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"riffle/model"
)

// Criterion is a predicate on a node's name, description, tags or props.
type Criterion struct {
	key, value       string // an empty value matches any non-empty value
	isNegated        bool
	isNumeric        bool
	minimum, maximum float64
}

// ParseCriteria parses texts such as "country", "country=FR", "country!=FR" and "rows=10..500".
func ParseCriteria(texts []string) ([]Criterion, error) {
	criteria := make([]Criterion, len(texts))
	for i, text := range texts {
		key, value, hasValue := strings.Cut(text, "=")
		key, negated := strings.CutSuffix(strings.TrimSpace(key), "!")
		criterion := Criterion{key: strings.TrimSpace(key), value: strings.TrimSpace(value), isNegated: negated}
		criterion.minimum, criterion.maximum, criterion.isNumeric = parseNumericRange(criterion.value)
		isInvalidKey := criterion.key == "" || strings.ContainsAny(criterion.key, "<>!")
		isInvalidValue := hasValue && criterion.value == "" || strings.HasPrefix(criterion.value, "=")
		if isInvalidKey || isInvalidValue || criterion.minimum > criterion.maximum {
			return nil, &RequestError{fmt.Sprintf("invalid criterion %q; expected a form such as country, country=FR, country!=FR, rows=10..500 or rows=1000..", text)}
		}
		criteria[i] = criterion
	}
	return criteria, nil
}

// parseNumericRange parses a range such as "10..500". Either bound may be omitted.
func parseNumericRange(text string) (minimum, maximum float64, ok bool) {
	from, to, isRange := strings.Cut(text, "..")
	bounds := [2]float64{math.Inf(-1), math.Inf(1)}
	for i, bound := range [2]string{from, to} {
		if number, err := strconv.ParseFloat(bound, 64); err == nil {
			bounds[i] = number
		} else if bound != "" {
			return 0, 0, false
		}
	}
	return bounds[0], bounds[1], isRange && text != ".."
}

func (c Criterion) matchesNode(node *model.Node) bool {
	found := slices.ContainsFunc(node.Props, func(p model.Prop) bool { return strings.EqualFold(p.Key, c.key) && c.matchesValue(p.Value) })
	switch strings.ToLower(c.key) {
	case "name":
		found = found || c.matchesValue(node.Name)
	case "description":
		found = found || c.matchesValue(node.Description)
	case "tag", "tags":
		found = found || slices.ContainsFunc(node.Tags, c.matchesValue)
	}
	return found != c.isNegated
}

func (c Criterion) matchesValue(value string) bool {
	if number, err := strconv.ParseFloat(value, 64); err == nil && c.isNumeric {
		return number >= c.minimum && number <= c.maximum
	}
	return value != "" && (c.value == "" || strings.EqualFold(value, c.value))
}

// MatchesAll reports whether node meets every one of criteria.
func MatchesAll(criteria []Criterion, node *model.Node) bool {
	return !slices.ContainsFunc(criteria, func(c Criterion) bool { return !c.matchesNode(node) })
}

// NewTagCriterion returns the criterion that a node has tag or, if negated, that it does not.
func NewTagCriterion(tag string, negated bool) Criterion {
	return Criterion{key: "tag", value: tag, isNegated: negated}
}
