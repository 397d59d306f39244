package report

import (
	"strings"
	"testing"
)

func TestEscapeChatRemovesMentionsLinksAndMarkup(t *testing.T) {
	const plainText = "load_payments failed, upstream of your table core.fct_orders and costs about $18 a month"
	if got := EscapeChat(plainText); got != plainText {
		t.Errorf("an ordinary line became %q", got)
	}
	for text, forbiddenTexts := range map[string][]string{
		"@here and x@channel": {"@here", "@channel"}, "<!channel> <@U1>": {"<", ">", "@U"}, "#general :tada: &lt;": {"#g", ":t", "&l"},
		"*a* _b_ ~c~ `d` ||e||": {"*", "_", "~", "`", "|"}, "[a](https://example.com) www.example.com": {"[", "://", "www.e"}, "a\nb\x1b[2J": {"\n", "\x1b"},
	} {
		for _, forbidden := range forbiddenTexts {
			if got := EscapeChat(text); strings.Contains(got, forbidden) {
				t.Errorf("%q became %q, which still has %q", text, got, forbidden)
			}
		}
	}
	if got := EscapeChat("/kick ada"); strings.HasPrefix(got, "/") {
		t.Errorf("%q is a command", got)
	}
}
