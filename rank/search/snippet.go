package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"riffle/model"
)

// BuildSnippet returns the column name, or the part of a line of text, that made node a hit in tier, which is not a name
// tier. comments holds the comments on node.
func (q Query) BuildSnippet(node *model.Node, tier Tier, comments ...string) string {
	// Prefer lines with the words that the name lacks, since those need explaining.
	name := tokenizeText(node.Name)
	weights := make([]int, len(q.words))
	for i, word := range q.words {
		weights[i] = 1
		if len(findLiteralSpans(word, TierSubstring.matchMode(word), name)) == 0 {
			weights[i] = len(q.words) + 1
		}
	}
	best, bestScore, bestOffset := "", 0, 0
	for _, text := range listTierTexts(node, tier, comments) {
		if tier == TierColumn && consistsOfWords(q.words, text) {
			return strings.Clone(text)
		}
		for line := range strings.Lines(text) {
			if score, offset := q.scoreLine(line, tier, weights); score > bestScore {
				best, bestScore, bestOffset = line, score, offset
			}
		}
	}
	return truncateAround(best, bestOffset)
}

// scoreLine returns the sum of the weights of the query words in line, and the offset of the one with the highest
// weight.
func (q Query) scoreLine(line string, tier Tier, weights []int) (score, offset int) {
	tokens, maxWeight := tokenizeText(line), 0
	for i, word := range q.words {
		mode := tier.matchMode(word)
		if found := slices.IndexFunc(tokens, func(t token) bool { return mode.matches(word, t.word) }); found >= 0 {
			score += weights[i]
			if weights[i] > maxWeight {
				maxWeight, offset = weights[i], findLiteralSpans(word, mode, tokens[found:found+1])[0].Start
			}
		}
	}
	return score, offset
}

func listTierTexts(node *model.Node, tier Tier, comments []string) (texts []string) {
	switch tier {
	case TierColumn:
		for _, column := range node.Columns {
			texts = append(texts, column.Name)
		}
	case TierDescription:
		texts = append(texts, node.Description)
		for _, column := range node.Columns {
			texts = append(texts, column.Description)
		}
	case TierNotes:
		texts = slices.Concat(node.Tags, comments)
		forEachLabel(node, func(label string) { texts = append(texts, label) })
	case TierSQL:
		sql := listSQLTexts(node)
		texts = sql[:]
	}
	return texts
}

// truncateAround returns the part of line around offset, with whitespace collapsed.
func truncateAround(line string, offset int) string {
	const bytesBefore, bytesAfter = 30, 90 // bytes
	start, end, prefix, suffix := 0, len(line), "", ""
	if len(strings.TrimSpace(line[:offset])) > bytesBefore {
		start, prefix = offset-bytesBefore, "…"
		start += strings.IndexByte(line[start:offset], ' ') + 1
	}
	if len(strings.TrimSpace(line[offset:])) > bytesAfter {
		end, suffix = offset+bytesAfter, "…"
	}
	for start < offset && !utf8.RuneStart(line[start]) {
		start++
	}
	for end > offset && end < len(line) && !utf8.RuneStart(line[end]) {
		end--
	}
	return strings.Clone(prefix + strings.Join(strings.Fields(line[start:end]), " ") + suffix)
}
