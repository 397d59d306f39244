package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

// Scope is a set of permissions of a token.
type Scope uint8

// The scopes. Neither implies the other, so a scheduler's token need not read the catalog.
const (
	ScopeRead Scope = 1 << iota
	ScopeWrite
)

func (s Scope) String() string { return [...]string{"", "read", "write", "read,write"}[s] }

// Grant is the owner and the permissions of a token.
type Grant struct {
	Name   string
	Scopes Scope
}

const (
	hashPrefix = "sha256:"
	// defaultGrantName is the author recorded for writes with a token that has no name.
	defaultGrantName = "api"
)

// Tokens is the set of accepted bearer tokens. They are stored and compared as hashes, which prevents timing attacks.
type Tokens struct {
	staticTokenHash string
	file            *credentialFile[Grant]
}

// OpenTokens accepts staticToken with every scope, and the tokens in the file at path. Either parameter may be empty.
func OpenTokens(staticToken, path string, log *slog.Logger) (*Tokens, error) {
	tokens := new(Tokens)
	staticToken = strings.TrimSpace(staticToken)
	if staticToken != "" {
		tokens.staticTokenHash = hashToken(staticToken)
	}
	if path == "" {
		return tokens, nil
	}
	tokens.file = &credentialFile[Grant]{path: path, parseLine: parseToken, logger: log}
	return tokens, tokens.file.load()
}

// LookupGrant returns the current grant of token, and whether the token is valid.
func (t *Tokens) LookupGrant(token string) (Grant, bool) {
	digest := hashToken(token)
	switch {
	case token == "":
	case digest == t.staticTokenHash:
		return Grant{defaultGrantName, ScopeRead | ScopeWrite}, true
	case t.file != nil:
		return t.file.lookupEntry(digest)
	}
	return Grant{}, false
}

func hashToken(token string) string {
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:])
}

// parseToken parses a line of the token file. Its errors never quote the line, because any field of an invalid line may
// be the secret.
func parseToken(line string) (secret string, grant Grant, err error) {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return "", grant, errors.New("expected three words: NAME SCOPES TOKEN")
	}
	grant.Name = fields[0]
	for scope := range strings.SplitSeq(strings.ToLower(fields[1]), ",") {
		switch scope {
		case ScopeRead.String():
			grant.Scopes |= ScopeRead
		case ScopeWrite.String():
			grant.Scopes |= ScopeWrite
		default:
			return "", grant, errors.New("the second word must be read, write or read,write")
		}
	}
	if digest, isHashed := strings.CutPrefix(fields[2], hashPrefix); isHashed {
		return strings.ToLower(digest), grant, nil
	}
	return hashToken(fields[2]), grant, nil
}

// GenerateToken creates a token file at path with the hash of a new token, and returns the token. If the file exists,
// it returns "".
func GenerateToken(path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	token := "riffle_" + strings.ToLower(rand.Text()) // OpenLineage's Java client may convert its settings to lower case
	_, err = fmt.Fprintf(file, "%s %s %s%s\n", defaultGrantName, ScopeRead|ScopeWrite, hashPrefix, hashToken(token))
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return token, nil
}
