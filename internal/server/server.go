// Package server runs `riffle serve`: an SSH and an HTTP listener that share one catalog, which is reloaded when the store changes.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/server/access"
	"riffle/internal/server/sshserver"
)

// ShutdownTimeout limits the time for pending requests and the final compaction, once the server is told to stop.
const ShutdownTimeout = 15 * time.Second

// gcBallastBytes is the size of an allocation that makes the garbage collector run less often. It is never written, so it
// uses no physical memory.
const gcBallastBytes = 32 << 20

const (
	storePollInterval      = 250 * time.Millisecond
	noteCompactionInterval = time.Minute
)

// Options configure a server. An empty address disables its listener.
type Options struct {
	LiveCatalog *catalog.LiveCatalog
	// OpenStore returns the store that events are written to, with its current settings. It is nil if LiveCatalog is not a store.
	OpenStore          func() (ingest.WritableStore, error)
	CompactionInterval time.Duration // the minimum time between two compactions of events

	SSHAddress, AuthorizedKeysPath, HostKeyPath string
	RunSSHSession                               sshserver.SessionRunner

	HTTPAddress, TLSCertPath, TLSKeyPath string
	StaticToken, TokenFilePath           string
	// GeneratedTokenPath holds the hash of a generated token, which is used if StaticToken and TokenFilePath are both empty.
	GeneratedTokenPath string

	StaleSettings governance.StaleSettings
	CheckSettings rules.Settings

	MaxConnections int // of each listener
	Now            func() time.Time
	Logger         *slog.Logger
	TokenOutput    io.Writer // for a generated token, which must not appear in the log
}

// listenerService is a bound listener, with the functions that start and stop its server.
type listenerService struct {
	listener net.Listener
	serve    func(net.Listener) error
	shutdown func(context.Context) error
}

// Run serves until ctx is canceled, which is not an error.
func Run(ctx context.Context, o Options) error {
	// The graph is memory-mapped, so the heap is small enough that the collector would run every few hundred requests.
	defer runtime.KeepAlive(make([]byte, gcBallastBytes))
	var services []*listenerService
	for _, start := range []func(context.Context) (*listenerService, error){o.startSSH, o.startHTTP} {
		s, err := start(ctx)
		if err != nil {
			return err
		}
		if s != nil {
			defer s.listener.Close()
			services = append(services, s)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { o.pollStore(ctx); return nil })
	group.Go(func() error { o.compactNotesPeriodically(ctx); return nil })
	for _, s := range services {
		group.Go(func() error { return s.serve(s.listener) })
		group.Go(func() error {
			<-ctx.Done()
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ShutdownTimeout)
			defer cancel()
			defer s.listener.Close()
			return s.shutdown(ctx)
		})
	}
	defer o.Logger.Info("stopped")
	return group.Wait()
}

// pollStore reloads o.LiveCatalog when another process writes to the store. It is the server's only poll of the store.
func (o Options) pollStore(ctx context.Context) {
	isFailing, loggedGeneration := false, 0
	for ; ctx.Err() == nil; sleepContext(ctx, storePollInterval) {
		err := o.LiveCatalog.Refresh()
		if err != nil && !isFailing {
			o.Logger.Error("cannot reload the store; still serving the earlier data", "error", err)
		}
		isFailing = err != nil
		c := o.LiveCatalog.Open()
		if generation := c.Generation(); generation.Number != loggedGeneration && (!generation.IsCompaction || loggedGeneration == 0) {
			loggedGeneration = generation.Number
			o.Logger.Info("serving", "generation", generation.Number, "nodes", c.Len())
		}
		_ = c.Close() // read-only, so no data can be lost
	}
}

// compactNotesPeriodically compacts the notes into the store once there are many, because the cost of writing a note grows with the
// number of uncompacted notes.
func (o Options) compactNotesPeriodically(ctx context.Context) {
	for sleepContext(ctx, noteCompactionInterval); o.OpenStore != nil && ctx.Err() == nil; sleepContext(ctx, noteCompactionInterval) {
		c := o.LiveCatalog.Open()
		store, err := o.OpenStore()
		if err == nil {
			err = store.CompactNotes(ctx, c)
		}
		err = errors.Join(err, c.Close())
		if err != nil && ctx.Err() == nil {
			o.Logger.Warn("cannot compact notes into the store", "error", err)
		}
	}
}

// startSSH binds the SSH listener. It returns nil if SSH is disabled.
func (o Options) startSSH(ctx context.Context) (*listenerService, error) {
	if o.SSHAddress == "" {
		return nil, nil
	}
	keys, err := access.OpenAuthorizedKeys(o.AuthorizedKeysPath, o.Logger)
	if err != nil {
		return nil, fmt.Errorf("--ssh needs the users' public keys, one a line (--authorized-keys FILE): %w", err)
	}
	server, err := sshserver.New(sshserver.Options{AuthorizedKeys: keys, HostKeyPath: o.HostKeyPath, MaxSessions: o.MaxConnections, RunSession: o.RunSSHSession, Logger: o.Logger})
	if err != nil {
		return nil, err
	}
	listener, err := openListener(ctx, "--ssh", o.SSHAddress)
	if err != nil {
		return nil, err
	}
	o.Logger.Info("listening", "ssh", listener.Addr().String(), "host_key", server.Fingerprint())
	return &listenerService{listener, server.Serve, server.Shutdown}, nil
}

// sleepContext returns after duration, or earlier if ctx is canceled.
func sleepContext(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// openListener binds address, which is the value of the flag flagName. An address without a host is on loopback, so that
// remote access is always explicit.
func openListener(ctx context.Context, flagName, address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if cause := errors.Unwrap(err); cause != nil {
		return nil, fmt.Errorf("%s cannot listen on %s (expected PORT or HOST:PORT): %w", flagName, address, cause)
	}
	return listener, err
}
