package diff

import "riffle/internal/catalog"

// CompareGenerations opens two generations of a store and compares them.
func CompareGenerations(opener GenerationOpener, old, current catalog.Generation) (*Diff, error) {
	before, err := opener.OpenGeneration(old)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	after, err := opener.OpenGeneration(current)
	if err != nil {
		return nil, err
	}
	defer after.Close()
	return CompareCatalogs(before, after), nil
}

// GenerationOpener opens a store's generations, as catalog.Store does.
type GenerationOpener interface {
	OpenGeneration(catalog.Generation) (*catalog.Catalog, error)
}
