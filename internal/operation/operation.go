// Package operation is the registry of riffle's queries and edits. Each is declared once, as a Definition. The command
// with its flags and help, the HTTP route with its OpenAPI entry, and whether it runs over SSH or on a lake all derive
// from that declaration.
//
// To add a query, write its function in a package under internal/analysis, and add a Definition to the list in the file
// of its group here. CONTRIBUTING.md has an example.
package operation

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/report"
)

// FrontEnd is a set of the ways in which users reach riffle.
type FrontEnd uint8

// The front ends.
const (
	FrontEndLocal FrontEnd = 1 << iota // the command line on this machine
	FrontEndSSH
	FrontEndHTTP

	FrontEndCommandLine = FrontEndLocal | FrontEndSSH
)

// Spec describes an operation to users and to the front ends.
type Spec struct {
	Name    string // the command, with a space before a subcommand; also the HTTP path
	Usage   string // the positional arguments, as help shows them
	Aliases []string
	// OperationID is the name in the OpenAPI document, if that is not Name.
	OperationID string

	Summary, Description, Example string

	// Formats are the values of --format, the default first. With none, there is only text and --json.
	Formats []report.Format
	// RemoteFrontEnds says which front ends offer the operation besides FrontEndLocal. Neither offers one with WritesStore.
	RemoteFrontEnds FrontEnd
	// RequiredCapabilities is what the back end must be able to do. Zero stands for catalog.HasFullGraph.
	RequiredCapabilities catalog.Capabilities
	WritesStore          bool
	// SkipsCatalog leaves Env.Catalog nil, for an operation that opens what it needs through Env.Host.
	SkipsCatalog bool
}

// IsOffered reports whether frontEnd offers the operation.
func (s *Spec) IsOffered(frontEnd FrontEnd) bool {
	return frontEnd == FrontEndLocal || s.RemoteFrontEnds&frontEnd != 0 && !s.WritesStore
}

// CheckBackend returns a *catalog.UnsupportedError if a back end with these capabilities cannot run the operation.
func (s *Spec) CheckBackend(capabilities catalog.Capabilities) error {
	return capabilities.Require(cmp.Or(s.RequiredCapabilities, catalog.HasFullGraph), s.Name)
}

// Definition declares an operation whose parameters are a P, and whose result is an R. As JSON, the result is what
// --json prints and what HTTP returns.
type Definition[P, R any] struct {
	Spec
	// Declare binds the fields of p to arguments and flags. It may be nil.
	Declare func(s *ParameterSet, p *P)
	Run     func(ctx context.Context, env *Env, p *P) (R, error)
	// Print writes result to env.Out, for the command line. If env.Out.IsJSON, it must write result as JSON, as PrintList does.
	Print func(env *Env, p *P, result R) error
}

// Operation is a Definition of any types.
type Operation interface {
	Describe() *Spec
	ResultType() reflect.Type
	// NewCall returns a call whose parameters have the defaults of frontEnd.
	NewCall(frontEnd FrontEnd) *Call
}

// Describe returns the definition's Spec.
func (d *Definition[P, R]) Describe() *Spec { return &d.Spec }

// ResultType returns R.
func (*Definition[P, R]) ResultType() reflect.Type { return reflect.TypeFor[R]() }

// NewCall implements Operation.
func (d *Definition[P, R]) NewCall(frontEnd FrontEnd) *Call {
	p, call := new(P), &Call{Parameters: NewParameterSet(frontEnd)}
	if d.Declare != nil {
		d.Declare(call.Parameters, p)
	}
	call.run = func(ctx context.Context, env *Env) (Result, error) {
		result, err := d.Run(ctx, env, p)
		return Result{result, func() error { return d.Print(env, p, result) }}, err
	}
	return call
}

// Call is one use of an operation. A front end sets its Parameters, and then calls Run once.
type Call struct {
	Parameters *ParameterSet
	run        func(context.Context, *Env) (Result, error)
}

// Result is what a Call returned. It is valid until its catalog is closed.
type Result struct {
	Value any // to encode as JSON
	Print func() error
}

// Run resolves the parameters that depend on the catalog, and runs the operation with the positional arguments args.
func (c *Call) Run(ctx context.Context, env *Env, args []string) (Result, error) {
	if err := c.Parameters.checkExclusive(); err != nil {
		return Result{}, err
	}
	for _, resolve := range c.Parameters.resolvers {
		if err := resolve(env, args); err != nil {
			return Result{}, err
		}
	}
	return c.run(ctx, env)
}

// Env is what an operation works with.
type Env struct {
	Catalog *catalog.Catalog
	// Printer has the output's format, and takes notices. Only Print writes the result to it.
	Printer       *report.Printer
	User          string // the account that notes are written under
	Now           func() time.Time
	StaleSettings governance.StaleSettings
	CheckSettings rules.Settings
	Host          Host // nil over HTTP
}

// Host is what the command line offers besides a catalog.
type Host interface {
	Store() ingest.WritableStore
	// Origin says which flag, if any, selects something other than the store as it is now.
	Origin() CatalogOrigin
	// OpenCatalog opens the catalog that the flags select. The caller closes it.
	OpenCatalog(ctx context.Context) (*catalog.Catalog, error)
	// LoadFiles reads files into a catalog in memory.
	LoadFiles(ctx context.Context, paths ...string) (*catalog.Catalog, error)
	// ReadText joins words, or reads standard input for "-". With no words it opens the user's editor on draft.
	ReadText(words []string, draft string) (string, error)
}

// CatalogOrigin is where a command's catalog comes from.
type CatalogOrigin uint8

// The origins.
const (
	FromStore   CatalogOrigin = iota
	FromHistory               // --at
	FromFiles                 // --from
	FromDemo                  // --demo
	FromLake                  // --lake
)

// ErrFindings is returned by Print once it has written findings that should fail a script.
var ErrFindings = errors.New("there are findings")
