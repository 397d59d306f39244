package model

import "strings"

// PropLogin is the prop that holds the login name of a user whose ID is an email address.
const PropLogin = "login"

// IsEmail reports whether text is a single email address with a dot in its domain.
func IsEmail(text string) bool {
	localPart, domain, _ := strings.Cut(text, "@")
	return localPart != "" && strings.Index(domain, ".") > 0 && !strings.Contains(domain, "@") && !strings.ContainsAny(text, " \t\n,;:<>")
}

// NewAccountID returns the ID of the user whose email address or login name is account.
func NewAccountID(account string) ID {
	if IsEmail(account) {
		account = strings.ToLower(account)
	}
	return NewID(KindUser, account)
}
