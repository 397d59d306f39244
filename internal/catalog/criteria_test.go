package catalog_test

import (
	"testing"

	"riffle/internal/catalog"
)

func TestParseCriteriaRejectsInvalidText(t *testing.T) {
	for _, text := range []string{"", "=1", "n=", "n>3", "n>=3", "n==3", "n=5..1"} {
		if _, err := catalog.ParseCriteria([]string{text}); err == nil {
			t.Errorf("ParseCriteria(%q) returned no error", text)
		}
	}
}
