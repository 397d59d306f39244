package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"riffle/internal/server/access"
	"riffle/internal/server/httpserver"
)

// startHTTP binds the HTTP listener. It returns nil if HTTP is disabled.
func (o Options) startHTTP(ctx context.Context) (_ *listenerService, err error) {
	if o.HTTPAddress == "" {
		return nil, nil
	}
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: httpserver.TransferTimeout, WriteTimeout: 2 * httpserver.TransferTimeout, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 256 << 10, ErrorLog: slog.NewLogLogger(o.Logger.Handler(), slog.LevelWarn),
	}
	if o.TLSCertPath != "" {
		certificate, err := tls.LoadX509KeyPair(o.TLSCertPath, o.TLSKeyPath)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	listener, err := openListener(ctx, "--http", o.HTTPAddress)
	if err != nil {
		return nil, err
	}
	options := httpserver.Options{LiveCatalog: o.LiveCatalog, Now: o.Now, Logger: o.Logger, StaleSettings: o.StaleSettings, CheckSettings: o.CheckSettings}
	options.Tokens, err = o.loadTokens()
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	stopCompactor := o.startEventCompactor(ctx, &options)
	setLimitedHandler(server, httpserver.New(options), o.MaxConnections)
	o.logHTTPAddress(listener.Addr())
	return &listenerService{
		// Connections beyond MaxConnections get a 503 response. Those beyond this higher limit wait to be accepted.
		listener: netutil.LimitListener(listener, 2*o.MaxConnections+16),
		serve: func(listener net.Listener) error {
			serve := server.Serve
			if o.TLSCertPath != "" {
				serve = func(listener net.Listener) error { return server.ServeTLS(listener, "", "") }
			}
			if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
		shutdown: func(ctx context.Context) error {
			drainCtx, cancel := context.WithTimeout(ctx, ShutdownTimeout/3)
			defer cancel()
			if server.Shutdown(drainCtx) != nil {
				_ = server.Close() // an aborted request was never acknowledged, so its client can retry it
			}
			return stopCompactor(ctx)
		},
	}, nil
}

func (o Options) logHTTPAddress(address net.Addr) {
	if o.TLSCertPath != "" {
		o.Logger.Info("listening", "http", "https://"+address.String())
		return
	}
	o.Logger.Info("listening", "http", "http://"+address.String())
	if tcpAddress, ok := address.(*net.TCPAddr); ok && !tcpAddress.IP.IsLoopback() {
		o.Logger.Warn("tokens and responses cross the network unencrypted; add --tls-cert and --tls-key")
	}
}

// loadTokens returns the configured tokens. If there are none, it generates one on the first start, and prints it.
func (o Options) loadTokens() (*access.Tokens, error) {
	if o.StaticToken != "" || o.TokenFilePath != "" {
		return access.OpenTokens(o.StaticToken, o.TokenFilePath, o.Logger)
	}
	token, err := access.GenerateToken(o.GeneratedTokenPath)
	if err != nil {
		return nil, fmt.Errorf("cannot save a generated token; set RIFFLE_TOKEN or give --tokens FILE: %w", err)
	}
	if token != "" {
		fmt.Fprintf(o.TokenOutput, "The API's token, shown only this once: %s\n", token)
	} else {
		fmt.Fprintf(o.TokenOutput, "The API's token is the one that was shown before. For a new one, remove %s and start again.\n", o.GeneratedTokenPath)
	}
	return access.OpenTokens("", o.GeneratedTokenPath, o.Logger)
}

// startEventCompactor compacts any events that a crash left in the inbox, sets options.EventReceiver, and starts compacting in
// the background. If events cannot be received, it sets options.NoEventsReason instead, and the API still serves queries.
func (o Options) startEventCompactor(ctx context.Context, options *httpserver.Options) (stop func(context.Context) error) {
	noOp := func(context.Context) error { return nil }
	if o.OpenStore == nil {
		options.NoEventsReason = "it does not serve a store"
		return noOp
	}
	compactor := &eventCompactor{openStore: o.OpenStore, liveCatalog: o.LiveCatalog, now: o.Now, logger: o.Logger, wakeSignal: make(chan struct{}, 1)}
	store, err := o.OpenStore()
	if err == nil {
		compactor.inbox, err = store.OpenInbox()
	}
	if err != nil {
		o.Logger.Warn("cannot open the event inbox; events will be rejected", "why", err)
		options.NoEventsReason = "its log says why"
		return noOp
	}
	options.EventReceiver = compactor
	replayCtx, cancel := context.WithTimeout(ctx, ShutdownTimeout) // a long import must not block the start of the server
	compactor.compactEvents(replayCtx)
	cancel()
	stopped := make(chan struct{})
	runCtx, cancelRun := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(stopped)
		compactor.run(runCtx, o.CompactionInterval)
	}()
	return func(ctx context.Context) error {
		cancelRun()
		<-stopped
		if !compactor.compactEvents(ctx) {
			o.Logger.Warn("some events are left for the next start to compact")
		}
		return compactor.inbox.Close()
	}
}

// setLimitedHandler sets server.Handler to handler, but responds with 503 on connections beyond maxConnections.
func setLimitedHandler(server *http.Server, handler http.Handler, maxConnections int) {
	type isOverLimitKey struct{}
	var connectionCount atomic.Int64
	server.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, isOverLimitKey{}, connectionCount.Add(1) > int64(maxConnections))
	}
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			connectionCount.Add(-1)
		}
	}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Value(isOverLimitKey{}) == false {
			handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Connection", "close")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprintf(w, `{"error":"the server has its limit of %d connections; try again"}`+"\n", maxConnections)
	})
}
