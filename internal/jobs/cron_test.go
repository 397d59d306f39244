//go:build unix

package jobs

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// simulateCronUnescape returns what cron passes to the shell: the command up to its first unescaped %, with each \%
// unescaped.
func simulateCronUnescape(command string, unescapesBackslash bool) string {
	var out []byte
	escaped := false
	for _, c := range []byte(command) {
		switch {
		case escaped && (c == '%' || c == '\\' && unescapesBackslash):
			out[len(out)-1] = c
		case c == '%':
			return string(out)
		default:
			out = append(out, c)
		}
		escaped = !escaped && c == '\\'
	}
	return string(out)
}

func TestCronQuotingRoundTrip(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(3, 3)), []rune(`%%\\\'' "$(){}a;#~*é`+"`")
	command, expected := `printf '\%s\n'`, ""
	for range 500 {
		word := make([]rune, 1+random.IntN(6))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		command, expected = command+" "+quoteForCron(string(word)), expected+string(word)+"\n"
	}
	for _, unescapesBackslash := range []bool{false, true} {
		if got, err := exec.Command("sh", "-c", simulateCronUnescape(command, unescapesBackslash)).CombinedOutput(); err != nil || string(got) != expected {
			t.Errorf("%v: %.200s", err, strings.TrimPrefix(string(got), expected))
		}
	}
}
