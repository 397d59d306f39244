package importer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/model"
)

func TestPropIndexMatchesLinearSearch(t *testing.T) {
	var index importer.PropIndex
	var got, expected model.Props
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		prop := model.Prop{Key: fmt.Sprint(random.IntN(300)), Value: strings.Repeat("x", random.IntN(4))}
		if index.Has(got, prop.Key) != (expected.Text(prop.Key) != "") {
			t.Fatalf("PropIndex disagrees with a linear search for key %s among %d props", prop.Key, len(got))
		}
		index.Set(&got, prop)
		expected.Set(prop)
	}
	if !slices.Equal(got, expected) {
		t.Errorf("got %v, expected %v", got, expected)
	}
}
