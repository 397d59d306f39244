package cli

import (
	"context"
	"strings"

	"riffle/importer"
	"riffle/internal/catalog"
	"riffle/internal/editor"
	"riffle/internal/ingest"
)

// operationHost implements operation.Host. Its Origin method is that of globalFlags.
type operationHost struct{ *app }

func (h operationHost) Store() ingest.WritableStore { return h.newWritableStore() }

func (h operationHost) OpenCatalog(ctx context.Context) (*catalog.Catalog, error) {
	return h.openCatalog(ctx)
}

func (h operationHost) LoadFiles(ctx context.Context, paths ...string) (*catalog.Catalog, error) {
	return h.loadFiles(ctx, paths)
}

func (h operationHost) ReadText(words []string, draft string) (string, error) {
	switch {
	case len(words) == 1 && words[0] == importer.StdinPath, len(words) == 0 && !h.IsInputTerminal && editor.LookupCommand(h.Getenv) == "":
		return readNoteText(h.In)
	case len(words) > 0:
		return strings.Join(words, " "), nil
	}
	return h.runEditor(draft)
}

// runEditor opens draft in the user's editor, and returns the edited text. It fails if the text is unchanged.
func (h operationHost) runEditor(draft string) (string, error) {
	session, err := editor.NewSession(h.Getenv, draft)
	if err != nil {
		return "", err
	}
	session.Cmd.Stdin, session.Cmd.Stdout, session.Cmd.Stderr = h.In, h.Err, h.Err
	if h.IsOutputTerminal {
		session.Cmd.Stdout = h.Out
	}
	text, err := session.Finish(session.Cmd.Run())
	if err == nil && text == strings.TrimSpace(draft) {
		err = usageErrorf("the text was left as it was, so nothing is written")
	}
	return text, err
}
