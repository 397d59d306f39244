package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"riffle/internal/catalog"
	"riffle/internal/demo"
	"riffle/internal/ingest"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/operation"
	"riffle/internal/textformat"
)

// lakeGCPercent replaces the default of 100. All data read from a lake is on the heap, which would otherwise grow to twice its size.
const lakeGCPercent = 40

// Origin returns the kind of catalog that the flags select.
func (f *globalFlags) Origin() operation.CatalogOrigin {
	switch {
	case f.lakeURL != "":
		return operation.FromLake
	case f.useDemo:
		return operation.FromDemo
	case len(f.fromPaths) > 0:
		return operation.FromFiles
	case f.atRevision != "":
		return operation.FromHistory
	}
	return operation.FromStore
}

// usesCurrentStore reports whether the flags select the current generation of the user's store.
func (f *globalFlags) usesCurrentStore() bool { return f.Origin() == operation.FromStore }

// describeOrigin returns the explorer's label for Origin. It is empty for the current store.
func (f *globalFlags) describeOrigin() string {
	switch f.Origin() {
	case operation.FromLake:
		return "lake"
	case operation.FromDemo:
		return "demo"
	case operation.FromFiles:
		return "not stored"
	case operation.FromHistory:
		return "as of " + f.atRevision
	}
	return ""
}

// hasHistory reports whether the selected catalog is a generation of the store, and so can be compared with the others.
func (f *globalFlags) hasHistory() bool {
	return f.usesCurrentStore() || f.Origin() == operation.FromHistory
}

func (a *app) newWritableStore() ingest.WritableStore {
	return ingest.WritableStore{Dir: cmp.Or(a.storeDir, a.config.Store), Settings: a.config.Settings, Now: a.Now}
}

// requireWritableStore returns the store for cmd, which modifies it. It fails if the flags select another catalog.
func (a *app) requireWritableStore(cmd *cobra.Command) (ingest.WritableStore, error) {
	if !a.usesCurrentStore() {
		return ingest.WritableStore{}, usageErrorf("%s changes the store, so it cannot be used with --from, --at or --demo", cmd.Name())
	}
	return a.newWritableStore(), nil
}

// openCatalog returns the catalog that the flags select. The caller must close it.
func (a *app) openCatalog(ctx context.Context) (*catalog.Catalog, error) {
	hasFiles := len(a.fromPaths) > 0
	switch {
	case a.sshSession != nil:
		return a.sshSession.liveCatalog.Open(), nil
	case a.lakeURL != "" && hasFiles:
		return nil, usageErrorf("give either --lake or files to explore")
	case a.lakeURL != "":
		debug.SetGCPercent(lakeGCPercent)
		return lakebackend.Open(ctx, a.lakeURL, lakebackend.Options{NodeBudget: int(a.lakeBudget), Getenv: a.Getenv})
	case a.useDemo && hasFiles, a.atRevision != "" && (a.useDemo || hasFiles):
		return nil, usageErrorf("give only one of --from, --at and --demo")
	case a.useDemo:
		return a.openDemoCatalog()
	case hasFiles:
		return a.loadFiles(ctx, a.fromPaths)
	case a.atRevision != "":
		return a.newWritableStore().OpenAt(a.atRevision)
	}
	return a.newWritableStore().Open()
}

// openCatalogWithWarnings calls openCatalog, and warns if the store is empty or some of its notes cannot be read.
func (a *app) openCatalogWithWarnings(ctx context.Context) (*catalog.Catalog, error) {
	c, err := a.openCatalog(ctx)
	if err != nil {
		return nil, err
	}
	if isEmpty := len(catalog.ListSourceInfos(c)) == 0; isEmpty && a.sshSession != nil {
		a.printNotice("The server's store is empty.")
	} else if isEmpty {
		a.printNotice("The store at %s is empty. Fill it with `riffle import PATH`, or try `riffle demo`.", a.newWritableStore().Dir)
	}
	for _, problem := range c.ListNoteLogErrors() {
		fmt.Fprintln(a.Err, "riffle: some notes are not shown:", textformat.SanitizeLine(problem))
	}
	return c, nil
}

// loadFiles imports paths into an in-memory catalog.
func (a *app) loadFiles(ctx context.Context, paths []string) (*catalog.Catalog, error) {
	if a.sshSession != nil {
		return nil, usageErrorf("files are not available over SSH")
	}
	request := ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: paths, Options: a.importOptions}}, Stdin: a.In, IsForced: true}
	stopProgress := showImportProgress(a, &request)
	c, result, err := a.newWritableStore().LoadInMemory(ctx, request)
	stopProgress()
	if err == nil && result.SkippedCount > 0 {
		a.printNotice("Skipped %s, so lineage may be missing; `riffle sources skipped` with the same --from lists each.", textformat.FormatQuantity(result.SkippedCount, "record"))
	}
	return c, err
}

// openDemoSandbox returns the demo's graph and jobs, which it builds at most once for each invocation.
func (a *app) openDemoSandbox() (_ *ingest.Sandbox, err error) {
	if a.demoSandbox == nil {
		a.demoSandbox, err = demo.DefaultDirectory(a.Getenv).OpenSandbox(a.Now)
	}
	return a.demoSandbox, err
}

func (a *app) openDemoCatalog() (*catalog.Catalog, error) {
	sandbox, err := a.openDemoSandbox()
	if err != nil {
		return nil, err
	}
	c, err := sandbox.Open()
	if err != nil { // not wrapped, since `riffle verify` cannot repair the demo
		return nil, fmt.Errorf("the demo's jobs cannot be read (%s); delete %s to start again", err.Error(), demo.DefaultDirectory(a.Getenv))
	}
	return c, nil
}
