package connection

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// BuildBaseURL returns the base URL of a Trino or Airflow server. Unless the URL specifies the transport, it is HTTPS, or HTTP
// for loopback hosts and for ports 80 and 8080.
func (a *Address) BuildBaseURL() *url.URL {
	scheme := "https"
	if port := a.url.Port(); port == "80" || port == "8080" || a.isLoopback() && !strings.HasSuffix(port, "443") {
		scheme = "http"
	}
	return &url.URL{Scheme: cmp.Or(a.httpScheme, scheme), Host: a.url.Host}
}

func (a *Address) isLoopback() bool {
	return a.url.Hostname() == "localhost" || net.ParseIP(a.url.Hostname()).IsLoopback()
}

// Credentials holds the credentials for an HTTP server.
type Credentials struct{ User, Password, Token string }

// ResolveCredentials returns the URL's user and password, or else those in variables such as TRINO_USER, TRINO_PASSWORD and
// TRINO_TOKEN. It fails if a secret would cross the network unencrypted, unless the URL's scheme ends in +http.
func (a *Address) ResolveCredentials() (Credentials, error) {
	lookupVariable := func(name string) string { return a.Getenv(strings.ToUpper(string(a.Kind)) + "_" + name) }
	credentials := Credentials{cmp.Or(a.url.User.Username(), lookupVariable("USER")), cmp.Or(a.password, lookupVariable("PASSWORD")), lookupVariable("TOKEN")}
	if credentials.Password+credentials.Token != "" && a.httpScheme == "" && a.BuildBaseURL().Scheme == "http" && !a.isLoopback() {
		kind := string(a.Kind)
		return Credentials{}, errors.New("on this port the secret would be sent unencrypted; start the URL with " + kind + "+https://, or with " + kind + "+http:// to allow that")
	}
	return credentials, nil
}

// Authorize sets the Authorization header of request, if there is a token or a password.
func (c Credentials) Authorize(request *http.Request) {
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	} else if c.Password != "" {
		request.SetBasicAuth(c.User, c.Password)
	}
}

// NewHTTPClient returns a client that does not follow redirects, so that credentials go only to the configured server.
func NewHTTPClient() *http.Client {
	return &http.Client{
		Timeout:       2 * time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
