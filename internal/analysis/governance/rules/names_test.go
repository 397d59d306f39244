package rules

import (
	"os"
	"strings"
	"testing"
)

func TestDiagnoseColumnName(t *testing.T) {
	for _, name := range []string{"_c0", "col1", "COLUMN_12", "f0_", "EXPR$2", "Unnamed: 3", "?column?", "count(*)", "a", "17", "", "txn_dt_cd", strings.Repeat("ab", 33)} {
		if diagnoseColumnName(name) == "" {
			t.Errorf("%q: expected a diagnosis, got none", name)
		}
	}
	for _, name := range []string{"id", "x", "https", "field", "address1", "q1", "Revenue (USD)", "paid?", "名前", "_fivetran_synced", "md5"} {
		if reason := diagnoseColumnName(name); reason != "" {
			t.Errorf("%q %s", name, reason)
		}
	}
}

func TestEveryRuleIsDocumentedWithItsSeverity(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/reference/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range ListRules() {
		if row := "| `" + rule.Name + "` | " + string(rule.Severity) + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/reference/rules.md lacks %s", row)
		}
	}
}
