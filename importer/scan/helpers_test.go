package scan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer/importertest"
	"riffle/internal/cli"
	"riffle/model"
	"time"
)

// cliRunner runs riffle with its own home directory and environment.
type cliRunner struct {
	*testing.T
	homeDirectory string
	env           map[string]string
}

func newCLIRunner(t *testing.T) *cliRunner {
	home := t.TempDir()
	return &cliRunner{t, home, map[string]string{"HOME": home, "USER": "tester"}}
}

func (c *cliRunner) writeFile(name, content string) string {
	c.Helper()
	path := filepath.Join(c.homeDirectory, name)
	c.requireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	c.requireNoError(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (c *cliRunner) writeConfig(text string) { c.writeFile(".config/riffle/config.toml", text) }

func (c *cliRunner) requireNoError(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// runWithStatus runs a command, requires the given exit status, and returns the combined output.
func (c *cliRunner) runWithStatus(status int, args ...string) string {
	c.Helper()
	var out bytes.Buffer
	shell := cli.Shell{In: strings.NewReader(""), Out: &out, Err: &out, Getenv: func(name string) string { return c.env[name] }, Now: func() time.Time { return importertest.Now }}
	if got := cli.Run(c.Context(), args, shell); got != status {
		c.Fatalf("riffle %s: exit status %d\n%s", strings.Join(args, " "), got, &out)
	}
	return out.String()
}

func (c *cliRunner) runCommand(args ...string) string {
	c.Helper()
	return c.runWithStatus(0, args...)
}

// assertContains asserts that output contains each text, after collapsing white space. A leading ! negates the assertion.
func (c *cliRunner) assertContains(output string, texts ...string) {
	c.Helper()
	collapsed := strings.Join(strings.Fields(output), " ")
	for _, text := range texts {
		if substring, isNegated := strings.CutPrefix(text, "!"); strings.Contains(collapsed, substring) == isNegated {
			c.Errorf("expected %q in:\n%s", text, output)
		}
	}
}

func (c *cliRunner) assertShowContains(ref string, texts ...string) {
	c.Helper()
	c.assertContains(c.runCommand("show", ref), texts...)
}

// assertUpstream asserts the direct upstream tables or columns of ref, identified by the last part of their names.
func (c *cliRunner) assertUpstream(ref string, expected ...string) {
	c.Helper()
	var list struct {
		Results []struct {
			Name, Column string
			Indirect     bool
		}
	}
	c.requireNoError(json.Unmarshal([]byte(c.runCommand("upstream", ref, "--depth", "1", "--json")), &list))
	var got []string
	for _, r := range list.Results {
		if !r.Indirect {
			got = append(got, strings.TrimSuffix(fmt.Sprint(model.LastNamePart(r.Name), "#", r.Column), "#"))
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, expected) {
		c.Errorf("upstream of %s: got %q, expected %q", ref, got, expected)
	}
}

// assertNotStored asserts that no file in the store contains any of texts.
func (c *cliRunner) assertNotStored(texts ...string) {
	c.Helper()
	c.requireNoError(filepath.WalkDir(filepath.Join(c.homeDirectory, ".local"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, text := range texts {
			if bytes.Contains(content, []byte(text)) {
				c.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}

func readFixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
