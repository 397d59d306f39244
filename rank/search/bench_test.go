package search

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/store"
)

// BenchmarkSearchSnapshot measures search on the snapshot that RIFFLE_BENCH_SNAPSHOT names.
func BenchmarkSearchSnapshot(b *testing.B) {
	path := os.Getenv("RIFFLE_BENCH_SNAPSHOT")
	if path == "" {
		b.Skip("set RIFFLE_BENCH_SNAPSHOT to a snapshot")
	}
	benchmarkGraph(b, importertest.ImportGraph(b, snapshot.Format, path))
}

// BenchmarkSearchShapes measures search on synthetic graphs that each stress one dimension.
func BenchmarkSearchShapes(b *testing.B) {
	generator := newRandomGenerator(1)
	for generator.vocabulary = nil; len(generator.vocabulary) < 150_000; {
		word := ""
		for range 2 + generator.IntN(3) {
			word += pickRandom(generator, strings.Split("bcdfghlmnprstvw", "")...) + pickRandom(generator, "a", "e", "i", "o", "u", "er", "on")
		}
		generator.vocabulary = append(generator.vocabulary, word)
	}
	smallVocabulary := randomGenerator{generator.Rand, generator.vocabulary[:5000]}
	b.Run("many words", func(b *testing.B) { benchmarkGraph(b, generator.generateGraph(b, 250_000, nil)) })
	b.Run("shared prefixes", func(b *testing.B) {
		benchmarkGraph(b, smallVocabulary.generateGraph(b, 250_000, func(n int, node *model.Node) {
			node.Name = fmt.Sprintf("company_warehouse_production.reporting_layer.customer_events_partition%07d", n)
		}))
	})
	for name, first := range map[string]rune{"Cyrillic": 'а', "Chinese": '一'} {
		b.Run(name, func(b *testing.B) {
			nonLatin := randomGenerator{Rand: generator.Rand}
			for _, word := range generator.vocabulary {
				nonLatin.vocabulary = append(nonLatin.vocabulary, strings.Map(func(r rune) rune { return first + r - 'a' + rune(generator.IntN(1+int(first)/'一'*2000)) }, word))
			}
			benchmarkGraph(b, nonLatin.generateGraph(b, 250_000, nil))
		})
	}
	b.Run("wide tables", func(b *testing.B) {
		benchmarkGraph(b, smallVocabulary.generateGraph(b, 20, func(_ int, node *model.Node) {
			for range 10_000 {
				node.Columns = append(node.Columns, model.Column{Name: smallVocabulary.generatePhrase(3, "_") + "_id"})
			}
		}))
	})
	b.Run("long SQL", func(b *testing.B) {
		benchmarkGraph(b, smallVocabulary.generateGraph(b, 2000, func(_ int, node *model.Node) {
			node.Props.SetText(model.PropSQL, smallVocabulary.generatePhrase(6000, ",\n  "))
		}))
	})
}

type storeContents struct {
	Graph *model.Graph
	index *Index
}

func (c *storeContents) VisitSections(visit flatdata.SectionVisitor) {
	c.Graph.VisitSections(visit.WithPrefix("graph"))
	c.index.VisitSections(visit.WithPrefix("search"))
}

// benchmarkColdSearch measures the first search of a store that has just been opened.
func benchmarkColdSearch(b *testing.B, g *model.Graph, ix *Index) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	disk := store.Store{Dir: b.TempDir()}
	writer, err := disk.Lock(b.Context(), func() {})
	must(err)
	_, err = writer.Publish(b.Context(), &storeContents{g, ix}, time.Now(), false)
	writer.Unlock()
	must(err)
	for _, text := range []string{"b", "book", "fct_book", "pay refund daily", "rsrvdly", "core_marts.agg_revenue"} {
		b.Run(text, func(b *testing.B) {
			best := time.Hour
			for b.Loop() {
				opened := &storeContents{new(model.Graph), new(Index)}
				reader, err := disk.OpenCurrent(opened)
				must(err)
				start := time.Now()
				_, _, err = opened.index.FindTopHitsWithTotal(b.Context(), opened.Graph, Request{Query: mustParseQuery(b, text), Limit: 20})
				best = min(best, time.Since(start))
				must(errors.Join(err, reader.Close()))
			}
			b.ReportMetric(best.Seconds()*1e3, "search-ms")
		})
	}
}

func benchmarkGraph(b *testing.B, g *model.Graph) {
	ix := BuildIndex(g)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			BuildIndex(g)
		}
		size := 0
		ix.VisitSections(func(_ string, section flatdata.Section) { size += len(section.Bytes()) })
		b.ReportMetric(float64(size)/1e6, "MB")
	})
	b.Run("edits", func(b *testing.B) {
		edits := map[model.NodeIndex]EditableText{}
		for n := range uint32(min(g.Len(), 100_000)) {
			edits[n] = EditableText{Description: "One row for each " + g.Name(n), Tags: []string{"pii"}}
		}
		for b.Loop() {
			ix.withEdits(g, edits)
		}
	})
	b.Run("cold", func(b *testing.B) { benchmarkColdSearch(b, g, ix) })
	keys := generateKeystrokeQueries(g)
	for order, name := range []string{"relevance", "recency", "views"} {
		b.Run("keys by "+name, func(b *testing.B) {
			times := make([]time.Duration, len(keys))
			for b.Loop() {
				for i, q := range keys {
					start := time.Now()
					if _, err := ix.FindTopHits(b.Context(), g, Request{Query: q, Order: Order(order), Limit: 50}); err != nil {
						b.Fatal(err)
					}
					// The minimum time of each keystroke excludes interference from other processes.
					if elapsed := time.Since(start); times[i] == 0 || elapsed < times[i] {
						times[i] = elapsed
					}
				}
			}
			b.Logf("slowest: %+v", keys[slices.Index(times, slices.Max(times))])
			slices.Sort(times)
			for unit, share := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
				b.ReportMetric(times[(len(times)-1)*share/100].Seconds()*1e3, unit)
			}
		})
	}
}

// generateKeystrokeQueries returns the query after each keystroke of some searches for the graph's names.
func generateKeystrokeQueries(g *model.Graph) (keys []Query) {
	texts := []string{"pay refund daily", "rsrvdly", "core_marts.agg_revenue", "zzqx nothing here", "customer_id", "one row per", "kind:chart owner:u00012 re", "col:id is:unused"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		name := g.Name(uint32(random.IntN(g.Len())))
		words := splitWords(model.LastNamePart(name))
		slices.Reverse(words)
		letters := []rune(name)
		typoIndex := random.IntN(len(letters))
		texts = append(texts, name, strings.Join(words, " "), string(slices.Insert(letters, typoIndex, 'x')), strings.Map(func(r rune) rune {
			if strings.ContainsRune(vowels+"_", r) {
				return -1
			}
			return r
		}, model.LastNamePart(name)))
	}
	for _, text := range texts {
		for end := range text + " " {
			if q, err := ParseQuery(text[:end]); err == nil {
				keys = append(keys, q)
			}
		}
	}
	return keys
}
