package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"riffle/importer/importertest"
	"riffle/model"
)

// referenceSearch is a naive search implementation that scans every node.
type referenceSearch struct {
	graph *model.Graph
	nodes []referenceNode
}

type referenceNode struct {
	model.Node
	name, lastPartWords []string
	words               [TierSQL + 1][]string // the terms that each tier matches against
}

func listAllWords(texts ...string) (words []string) {
	for _, text := range texts {
		words = slices.Concat(words, splitWords(text), splitSubwords(text))
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

func newReferenceSearch(g *model.Graph, edits map[model.NodeIndex]EditableText) referenceSearch {
	r := referenceSearch{g, make([]referenceNode, g.Len())}
	for n := range r.nodes {
		node := referenceNode{Node: g.Node(uint32(n))}
		edit, edited := edits[uint32(n)]
		if edited {
			node.Description, node.Tags = edit.Description, edit.Tags
		}
		_, last := splitName(node.Name)
		node.name, node.lastPartWords = splitWords(node.Name), splitWords(last)
		for tier := TierWordPrefix; tier <= TierSQL; tier++ {
			node.words[tier] = listAllWords(listTierTexts(&node.Node, tier, edit.Comments)...)
			if tier.IsNameMatch() {
				node.words[tier] = listAllWords(node.Name)
			}
		}
		r.nodes[n] = node
	}
	return r
}

func isAbbreviationOf(word string, from int, fuzz fuzziness, terms []string) bool {
	for _, term := range terms {
		for length := 1; from+length <= len(word); length++ {
			if fuzz.findSegmentLengths(word, from, term)&(1<<length) != 0 && isAbbreviationOf(word, from+length, fuzz, terms) {
				return true
			}
		}
	}
	return from == len(word)
}

func (node *referenceNode) matchesWord(word string, tier Tier, fuzz fuzziness) bool {
	if tier != TierFuzzy {
		return slices.ContainsFunc(node.words[tier], func(term string) bool { return tier.matchMode(word).matches(word, term) })
	}
	_, last := splitName(node.Name)
	letters := ""
	for _, term := range splitSubwords(last) {
		letters += term[:1]
	}
	return slices.ContainsFunc(node.words[tier], func(term string) bool { return fuzz.isTypo(word, term) }) ||
		mayBeAbbreviation(word) && isAbbreviationOf(word, 0, fuzz, node.words[tier]) || fuzz.mayBeInitials(word) && letters == word
}

// computeTier returns twice the node's tier, minus one if it has a column with exactly the query's words.
func (node *referenceNode) computeTier(q Query, fuzzinessByWord []fuzziness) (int, bool) {
	same := func(words []string) bool {
		return !q.endsWithSeparator() && slices.Equal(slices.Sorted(slices.Values(words)), slices.Sorted(slices.Values(q.words)))
	}
	if !q.HasWords() || same(node.name) {
		return 2 * int(TierExactName), true
	} else if same(node.lastPartWords) || strings.Contains(q.text, ".") && isNameSuffix(q.words, node.Name) && strings.EqualFold(model.LastNamePart(q.text), model.LastNamePart(node.Name)) {
		return 2 * int(TierExactLastPart), true
	}
	worstTier := TierWordPrefix
	for i, word := range q.words {
		tier := TierWordPrefix
		for tier <= TierSQL && !node.matchesWord(word, tier, fuzzinessByWord[i]) {
			tier++
		}
		worstTier = max(worstTier, tier)
	}
	if !worstTier.IsNameMatch() && slices.ContainsFunc(node.Columns, func(c model.Column) bool { return consistsOfWords(q.words, c.Name) }) {
		return 2*int(TierColumn) - 1, true
	}
	return 2 * int(worstTier), worstTier <= TierSQL
}

func (r referenceSearch) findHits(request Request, predicate func(*referenceNode) bool) (hits []Hit) {
	q := request.Query
	var fuzzinessByWord []fuzziness
	for _, word := range q.words {
		known := slices.ContainsFunc(r.nodes, func(node referenceNode) bool {
			return areAllPrefixes([]string{word}, node.words[TierWordPrefix]) || areAllPrefixes([]string{word}, node.words[TierColumn])
		})
		fuzzinessByWord = append(fuzzinessByWord, fuzziness{known, len(listAllWords(q.words...)) - 1})
	}
	var groups [2*TierSQL + 1][3][]Hit
	for _, n := range r.graph.NodesByRank.All() {
		node := &r.nodes[n]
		if !predicate(node) || len(request.Kinds) > 0 && node.ID.Kind() != request.Kinds[0] {
			continue
		}
		if tier, ok := node.computeTier(q, fuzzinessByWord); ok {
			certification := 1
			if flags := r.graph.Flags.At(n); flags.HasAny(model.FlagDeprecated) {
				certification = 2
			} else if flags.HasAny(model.FlagCertified) {
				certification = 0
			}
			groups[tier][certification] = append(groups[tier][certification], Hit{n, Tier((tier + 1) / 2)})
		}
	}
	for _, certificationGroups := range groups {
		group := slices.Concat(certificationGroups[:]...)
		if len(group) > 0 && q.shouldRescore(group[0].Tier) {
			slices.SortStableFunc(group[:min(len(group), rescoreLimit)], func(a, b Hit) int {
				return cmp.Compare(q.scoreName(a.Tier, r.graph.Name(a.Node)), q.scoreName(b.Tier, r.graph.Name(b.Node)))
			})
		}
		hits = append(hits, group...)
	}
	if request.Order != ByRelevance {
		value := func(h Hit) int64 {
			return map[Order]int64{ByRecency: r.graph.UpdateTimes.At(h.Node), ByViews: int64(r.graph.ViewCounts.At(h.Node))}[request.Order]
		}
		slices.SortFunc(hits, func(a, b Hit) int {
			return cmp.Or(cmp.Compare(value(b), value(a)), cmp.Compare(r.graph.RankOrdinals.At(a.Node), r.graph.RankOrdinals.At(b.Node)))
		})
	}
	return hits
}

// randomGenerator generates random graphs and queries from a vocabulary.
type randomGenerator struct {
	*rand.Rand
	vocabulary []string
}

func pickRandom[T any](r randomGenerator, from ...T) T { return from[r.IntN(len(from))] }

// generatePhrase joins up to maxCount random words. It favors the vocabulary's first words, as real names are skewed too.
func (r randomGenerator) generatePhrase(maxCount int, separator string) string {
	words := make([]string, 1+r.IntN(maxCount))
	for w := range words {
		words[w] = r.vocabulary[r.IntN(1+r.IntN(len(r.vocabulary)))]
	}
	return strings.Join(words, separator)
}

func (r randomGenerator) generateTags() []string {
	return pickRandom(r, nil, nil, nil, []string{"certified"}, []string{"deprecated"}, []string{"certified", "deprecated"}, []string{"ore", "fee"})
}

func (r randomGenerator) generateGraph(t testing.TB, size int, modify func(n int, node *model.Node)) *model.Graph {
	var b model.Builder
	for n := range size {
		node := model.Node{
			ID: model.NewID(pickRandom(r, model.KindChart, model.KindJob, model.KindJob), fmt.Sprint(n)), Name: pickRandom(r, "", r.generatePhrase(2, ".")+".") + r.generatePhrase(3, "_"),
			Description: pickRandom(r, "", r.generatePhrase(4, " ")), Tags: r.generateTags(), UpdatedAt: pickRandom(r, time.Time{}, time.Unix(1e9+r.Int64N(50), 0)),
		}
		for range r.IntN(3) {
			node.Columns = append(node.Columns, model.Column{Name: r.generatePhrase(2, "_")})
		}
		node.Props.SetText(model.PropSQL, pickRandom(r, "", r.generatePhrase(5, ",\n")))
		if modify != nil {
			modify(n, &node)
		}
		b.AddNode(&node)
		if r.IntN(3) == 0 {
			b.AddUsage(model.Usage{User: "user:u", Resource: node.ID, Count: 1 + r.Uint64N(20)})
		}
	}
	source, err := model.Finalize(model.SourceInfo{Name: "invented"}, &b)
	if err != nil {
		t.Fatal(err)
	}
	return importertest.MergeSources(t, source)
}

func (r randomGenerator) generateQuery() string {
	letters := []rune(r.generatePhrase(3, pickRandom(r, " ", " ", "_", ".", "")))
	for range pickRandom(r, 0, 0, 1, 1, 2, 4) {
		if index := r.IntN(len(letters) + 1); index+1 < len(letters) {
			letters = slices.Replace(letters, index, index+2, pickRandom(r, []rune{letters[index]}, []rune{letters[index]}, []rune{letters[index+1]}, []rune{letters[index+1], letters[index]}, []rune{'e', letters[index+1]})...)
		}
	}
	return string(letters[:pickRandom(r, len(letters), len(letters), r.IntN(len(letters)+1))])
}

func newRandomGenerator(seed uint64) randomGenerator {
	return randomGenerator{rand.New(rand.NewPCG(seed, 0)), strings.Fields("order fee dock id daily orders border DockFee audit v2 v21 2024 dock12 dock21a dock1fee dim trip strip Заказ заказы 每日订单 café area reservation a")}
}

func TestSearchMatchesReference(t *testing.T) {
	for _, testCase := range []struct{ nodeCount, wordCount, queryCount int }{{12, 0, 500}, {400, 0, 500}, {1500, 1500, 150}, {chunkSize + 3000, 0, 8}} {
		generator := newRandomGenerator(uint64(testCase.nodeCount))
		for range testCase.wordCount { // from a small alphabet, so that many are similar
			word := ""
			for range 1 + generator.IntN(7) {
				word += pickRandom(generator, "a", "a", "b", "b", "b", "d", "e", "r", "1", "5", "ж")
			}
			generator.vocabulary = append(generator.vocabulary, word)
		}
		g, edits := generator.generateGraph(t, testCase.nodeCount, nil), map[model.NodeIndex]EditableText{}
		for range testCase.nodeCount / 5 {
			edits[uint32(generator.IntN(testCase.nodeCount))] = EditableText{Description: generator.generatePhrase(2, " "), Tags: generator.generateTags(), Comments: []string{generator.generatePhrase(2, " ")}}
		}
		ix, reference := simulateStoredIndex(BuildIndex(g), func([]byte) {}).withEdits(g, edits), newReferenceSearch(g, edits)
		for range testCase.queryCount {
			filter := pickRandom(generator, "", "", " tag:ore", " -is:certified")
			text := generator.generateQuery() + filter
			r := Request{Query: mustParseQuery(t, text), Kinds: pickRandom(generator, nil, nil, []model.Kind{model.KindChart}), Order: pickRandom(generator, ByRelevance, ByRelevance, ByRecency, ByViews), Limit: pickRandom(generator, 0, 1, 7, 200)}
			assertHitsMatch(t, g, ix, r, reference.findHits(r, func(node *referenceNode) bool {
				n, _ := g.Find(node.ID)
				return filter == "" || filter == " tag:ore" && node.HasTag("ore") || filter == " -is:certified" && !g.Flags.At(n).HasAny(model.FlagCertified)
			}))
		}
	}
}

func assertHitsMatch(t *testing.T, g *model.Graph, ix *Index, r Request, expected []Hit) {
	t.Helper()
	first, _ := ix.FindTopHits(t.Context(), g, r)
	all, total, _ := ix.FindTopHitsWithTotal(t.Context(), g, r)
	counts, _ := ix.CountByKind(t.Context(), g, r.Query)
	counted := 0
	for kind, count := range counts {
		if len(r.Kinds) == 0 || kind == r.Kinds[0] {
			counted += count
		}
	}
	if total != len(expected) || counted != total {
		t.Fatalf("%+v: total %d and count %d, expected %d", r, total, counted, len(expected))
	}
	expected = expected[:min(total, cmp.Or(r.Limit, total))]
	if !slices.Equal(first, expected) || !slices.Equal(all, expected) {
		t.Fatalf("%+v:\nfirst %v\nall   %v\nexpected  %v", r, first, all, expected)
	}
	for _, hit := range expected[:min(len(expected), 20)] {
		if name := g.Name(hit.Node); r.Query.HasWords() && hit.Tier.IsNameMatch() && len(r.Query.FindHighlights(name)) == 0 {
			t.Fatalf("%+v: nothing is highlighted in %s", r, name)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"rsrvdly", `-owner:"a b",'c`, "job:1", "İ\xff\u0301:ẞ", "col:* kind:% is:late", "\u0301a bÉ\u0301Cd"} {
		f.Add(seed, "Dock\u0301Fee İİa \xffÉ\u0301A\u0301Bc")
	}
	g := newRandomGenerator(1).generateGraph(f, 50, nil)
	ix := BuildIndex(g)
	f.Fuzz(func(t *testing.T, typed, text string) {
		q, err := ParseQuery(typed)
		if err != nil {
			return
		}
		if _, err := ix.FindTopHits(t.Context(), g, Request{Query: q}); err != nil {
			t.Fatal(err)
		}
		end := -1
		for _, span := range q.FindHighlights(text) {
			if span.Start <= end || span.End <= span.Start || !utf8.ValidString(text[span.Start:span.End]) {
				t.Fatalf("bad span %v", span)
			}
			end = span.End
		}
		for tier := range TierColumn {
			q.scoreName(tier, text)
		}
		if snippet := q.BuildSnippet(&model.Node{Description: text}, TierDescription); strings.Contains(snippet, "\n") {
			t.Fatalf("snippet %q has two lines", snippet)
		}
	})
}
