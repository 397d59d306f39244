package access

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"golang.org/x/crypto/ssh"
)

// AuthorizedKeys is a file in OpenSSH's authorized_keys format, in which each key's comment is its account name.
type AuthorizedKeys struct{ credentialFile[string] }

// OpenAuthorizedKeys reads the authorized_keys file at path.
func OpenAuthorizedKeys(path string, log *slog.Logger) (*AuthorizedKeys, error) {
	keys := &AuthorizedKeys{credentialFile[string]{path: path, parseLine: parseKey, logger: log}}
	return keys, keys.load()
}

// LookupAccount returns the account of key, and whether the file currently lists the key.
func (k *AuthorizedKeys) LookupAccount(key ssh.PublicKey) (account string, isListed bool) {
	return k.lookupEntry(string(key.Marshal()))
}

func parseKey(line string) (secret, account string, err error) {
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return "", "", errors.New("invalid public key; expected the content of a .pub file")
	}
	if _, isCertificate := key.(*ssh.Certificate); isCertificate {
		return "", "", errors.New("certificates are not supported; list the plain public key")
	}
	for _, option := range options {
		switch name, _, _ := strings.Cut(strings.ToLower(option), "="); name {
		case "restrict", "pty", "no-port-forwarding", "no-agent-forwarding", "no-x11-forwarding", "no-user-rc":
		default: // ignoring the option would grant more access than the line specifies
			return "", "", fmt.Errorf("riffle cannot enforce the option %q", name)
		}
	}
	if first, _, _ := strings.Cut(comment, " "); strings.Contains(first, "@") {
		comment = first
	}
	return string(key.Marshal()), cmp.Or(comment, ssh.FingerprintSHA256(key)), nil
}
