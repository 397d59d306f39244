package query

import (
	"slices"
	"strings"

	"riffle/importer/connection"
)

// reservedWords are common table and column names that at least one database accepts only when quoted.
const reservedWords = "all and any array as asc between both by call case cast change check column condition constraint create cross cube " +
	"current_date current_time current_user database databases default delete desc describe distinct do drop else end except exists " +
	"false fetch for foreign from full function grant group groups having in index inner insert intersect interval into is join key keys " +
	"lead left like limit lines load lock match natural not null of offset on only option or order outer over partition primary " +
	"range rank read references release right row rows schema select set show signal system table then to transaction trigger true " +
	"union unique update usage user using values when where window with write"

// QuoteIfNeeded returns the identifier name, quoted only if SQL requires it.
func QuoteIfNeeded(kind connection.Kind, name string) string {
	isSimple := name != "" && !isDigit(name[0]) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	if isSimple && !slices.Contains(strings.Fields(reservedWords), name) {
		return name
	}
	return kind.QuoteName(name)
}
