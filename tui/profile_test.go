package tui

import "testing"

func TestPageShowsProfileAndSample(t *testing.T) {
	s := newSession(t, newCatalog(t, `{"type":"node","id":"table:people","columns":[{"name":"land"},{"name":"email","tags":["pii"]}],"details":{"values":{`+
		`"distributions":[{"column":"land","basis":"first","rows":10,"nulls":1,"distinct":12,"histogram":[{"label":"NZ","count":6}]}],`+
		`"sample":{"columns":["land","email"],"rows":[["NZ\u001b","ann@example.org"],[null],[]]}}}}`))
	s.searchAndOpen("people").pressKeys("2").assertScreenContains("1 null (10%), 12 distinct, in the first 10 rows", "▇ 6  60%", "(others)")
	s.pressKeys("j").assertScreenContains("withheld")
	s.pressKeys("3").assertScreenContains("NZ�", "NULL", "Withheld, as personal data or secrets: email").assertScreenLacks("ann@")
}
