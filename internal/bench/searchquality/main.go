// Searchquality compares riffle's and fzf's known-item search. It generates partial,
// abbreviated and mistyped queries from the names in each PATH, and records the
// position at which each tool lists the intended name.
//
//	go run ./internal/bench/searchquality [-fzf PROGRAM] [-seed N] [-names N] [-losses] PATH…
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/report"
)

type searchComparison struct {
	fzfPath          string
	sampleSize       int
	shouldListLosses bool
	random           *rand.Rand
	scores           map[string]*[2]retrievalScore // by query style: riffle's, then fzf's
}

type retrievalScore struct {
	queryCount, firstCount, foundCount int
	reciprocalRankSum                  float64
}

func (s *retrievalScore) addPosition(position int) {
	s.queryCount++
	if position < 0 {
		return
	}
	s.foundCount++
	s.reciprocalRankSum += 1 / float64(position+1)
	if position == 0 {
		s.firstCount++
	}
}

func (s retrievalScore) String() string {
	total := float64(s.queryCount)
	return fmt.Sprintf("%.1f%%\t%.1f%%\t%.3f", 100*float64(s.firstCount)/total, 100*float64(s.foundCount)/total, s.reciprocalRankSum/total)
}

func main() {
	log.SetFlags(0)
	c := searchComparison{scores: map[string]*[2]retrievalScore{}}
	flag.StringVar(&c.fzfPath, "fzf", "fzf", "the fzf `program`")
	flag.IntVar(&c.sampleSize, "names", 40, "how many names to look for in each path")
	flag.BoolVar(&c.shouldListLosses, "losses", false, "list the queries for which only fzf has the name first")
	seed := flag.Uint64("seed", 1, "random seed")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("at least one PATH is required")
	}
	c.random = rand.New(rand.NewPCG(*seed, 0))
	for _, style := range listQueryStyles() {
		c.scores[style.name] = new([2]retrievalScore)
	}
	for _, path := range flag.Args() {
		if err := c.comparePath(context.Background(), path); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
	table := report.NewPageWriter(os.Stdout)
	fmt.Fprintln(table, "query\tcount\triffle first\tfound\tMRR\tfzf first\tfound\tMRR")
	for _, style := range listQueryStyles() {
		scores := c.scores[style.name]
		fmt.Fprintf(table, "%s\t%d\t%v\t%v\n", style.name, scores[0].queryCount, scores[0], scores[1])
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

func (c *searchComparison) comparePath(ctx context.Context, path string) error {
	graph, _, err := ingest.WritableStore{Now: time.Now}.LoadInMemory(ctx, ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{path}}}})
	if err != nil {
		log.Printf("skipped: %v", err)
		return nil
	}
	names, err := searchRiffle(ctx, graph, "")
	if err != nil {
		return err
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, i := range c.random.Perm(len(names))[:min(c.sampleSize, len(names))] {
		for _, style := range listQueryStyles() {
			query := style.generate(c.random, names[i], splitWords(names[i]))
			if query == "" {
				continue
			}
			riffleNames, err := searchRiffle(ctx, graph, query)
			if err != nil {
				return err
			}
			fzfNames, err := c.searchFzf(ctx, names, query)
			if err != nil {
				return err
			}
			c.recordResults(style.name, query, names[i], riffleNames, fzfNames)
		}
	}
	return nil
}

func (c *searchComparison) recordResults(styleName, query, expected string, riffleNames, fzfNames []string) {
	rifflePosition, fzfPosition := slices.Index(riffleNames, expected), slices.Index(fzfNames, expected)
	c.scores[styleName][0].addPosition(rifflePosition)
	c.scores[styleName][1].addPosition(fzfPosition)
	if c.shouldListLosses && rifflePosition != 0 && fzfPosition == 0 {
		fmt.Printf("%s: %q lists %s at position %d, after %q\n", styleName, query, expected, rifflePosition+1, riffleNames[:min(1, len(riffleNames))])
	}
}

func searchRiffle(ctx context.Context, graph *catalog.Catalog, query string) ([]string, error) {
	results, err := graph.FindTopHits(ctx, catalog.SearchRequest{Text: query})
	names := make([]string, len(results.Hits))
	for i, hit := range results.Hits {
		names[i] = graph.BuildSummary(hit.Node).Name
	}
	return names, err
}

func (c *searchComparison) searchFzf(ctx context.Context, names []string, query string) ([]string, error) {
	fzf := exec.CommandContext(ctx, c.fzfPath, "--filter", query)
	fzf.Stdin = strings.NewReader(strings.Join(names, "\n"))
	out, err := fzf.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // no match
		return nil, nil
	}
	return strings.Split(string(out), "\n"), err
}
