package governance_test

import (
	"testing"

	"riffle/internal/analysis/governance"
	"riffle/internal/report/governancereport"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestCheckUnreadReturnsLastUseAndCost(t *testing.T) {
	s := graphtest.New(t, "raw > live", "old > older").AddReads("live", "user:a", 0, 100).AddReads("old", "user:a", 95).SetProp("old", model.PropBytes, "2e12").BuildCatalog()
	info, isUnread := governance.CheckUnread(s.Catalog, s.ResolveRef("old").Node, governance.StaleSettings{})
	graphtest.AssertEqual(t, isUnread, true)
	graphtest.AssertEqual(t, info, governance.UnreadInfo{LastUsed: model.DayOf(graphtest.Now) - 95, Bytes: 2e12, MonthlyCost: 46, HasSize: true})
	for _, name := range []string{"raw", "live", "user:a"} {
		if _, isUnread := governance.CheckUnread(s.Catalog, s.ResolveRef(name).Node, governance.StaleSettings{}); isUnread {
			t.Errorf("CheckUnread(%s) = true, expected false", name)
		}
	}
	_, isUnread = governance.CheckUnread(s.Catalog, s.ResolveRef("older").Node, governance.StaleSettings{Days: 102})
	graphtest.AssertEqual(t, isUnread, false)
}

func TestFormatMoney(t *testing.T) {
	for amount, expected := range map[float64]string{0: "$0", 0.004: "<$0.01", 3.2: "$3.20", 1203.6: "$1,204"} {
		graphtest.AssertEqual(t, governancereport.FormatMoney(governance.StaleSettings{}, amount), expected)
	}
}
