package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const projectRoot = "../.."

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// skipWithoutGoLicense skips the test where a package manager has removed LICENSE from GOROOT, as Debian and Homebrew do.
func skipWithoutGoLicense(t *testing.T) {
	t.Helper()
	root, err := runGo(".", nil, "env", "GOROOT")
	requireNoError(t, err)
	if _, err := os.Stat(filepath.Join(strings.TrimSpace(string(root)), "LICENSE")); err != nil {
		t.Skip("needs an official Go distribution:", err)
	}
}

func createModule(t *testing.T) string {
	t.Helper()
	skipWithoutGoLicense(t)
	dir := t.TempDir()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "module.txtar"))
	requireNoError(t, err)
	requireNoError(t, txtar.Write(archive, dir))
	return dir
}

func generateNotices(t *testing.T, moduleDir string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "build", "notices.txt")
	requireNoError(t, writeNotices(moduleDir, path))
	text, err := os.ReadFile(path)
	requireNoError(t, err)
	return string(text)
}

func TestNoticesCoverExactlyTheLinkedPackages(t *testing.T) {
	dir := createModule(t)
	notices := generateNotices(t, dir)
	for _, expected := range []string{
		"The Go Authors", "example.com/common v1.2.3: LICENSE\n", "common license", "common notice",
		"example.com/common v1.2.3: bundled/LICENSE.txt\n", "bundled license", "windows license",
	} {
		if count := strings.Count(notices, expected); count != 1 {
			t.Errorf("%q occurs %d times, expected once", expected, count)
		}
	}
	for _, unexpected := range []string{"main license", "unlinked license", "test license", "package common", dir} {
		if strings.Contains(notices, unexpected) {
			t.Errorf("the notices contain %q", unexpected)
		}
	}
}

func TestModuleWithoutLicenseIsAnError(t *testing.T) {
	dir := createModule(t)
	requireNoError(t, os.Remove(filepath.Join(dir, "windows", "COPYING")))
	err := writeNotices(dir, filepath.Join(dir, "notices.txt"))
	if expected := "example.com/windows v1.0.0 has no license file"; !strings.Contains(fmt.Sprint(err), expected) {
		t.Errorf("got %v, expected %q", err, expected)
	}
}

func TestEveryDependencyHasLicense(t *testing.T) {
	skipWithoutGoLicense(t)
	if notices := generateNotices(t, projectRoot); !strings.Contains(notices, "\ngithub.com/spf13/cobra v") {
		t.Errorf("the notices omit cobra:\n%.500s", notices)
	}
}

func TestReleaseConfigurationShipsNotices(t *testing.T) {
	config, err := os.ReadFile(filepath.Join(projectRoot, ".goreleaser.yaml"))
	requireNoError(t, err)
	for _, expected := range []string{
		"goos: [" + strings.Join(operatingSystems, ", ") + "]",
		"goarch: [" + strings.Join(architectures, ", ") + "]",
		"go run ./internal/notices build/THIRD_PARTY_NOTICES.txt",
		"src: build/THIRD_PARTY_NOTICES.txt, strip_parent: true",
		"src: build/THIRD_PARTY_NOTICES.txt, dst: /usr/share/doc/riffle/",
	} {
		if !strings.Contains(string(config), expected) {
			t.Errorf(".goreleaser.yaml does not contain %q", expected)
		}
	}
}
