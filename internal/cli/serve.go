package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"riffle/internal/catalog"
	"riffle/internal/config"
	"riffle/internal/ingest"
	"riffle/internal/server"
)

const (
	defaultSSHAddress  = "127.0.0.1:2222"
	defaultHTTPAddress = "127.0.0.1:8080"
)

// serveCommand holds the flags of `riffle serve`.
type serveCommand struct {
	app       *app
	options   server.Options
	isVerbose bool
}

func newServeCommand(a *app) *cobra.Command {
	c := &serveCommand{app: a}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the explorer over SSH, and an API over HTTP",
		Long: `Serve the explorer and the read-only commands over SSH, and over HTTP an API that also
receives OpenLineage events. Both follow the store as imports change it.

An address is PORT, which is on loopback, or HOST:PORT. With neither --ssh nor --http, HTTP
listens on ` + defaultHTTPAddress + `, and SSH on ` + defaultSSHAddress + ` if there is a file of keys. The API's token is
$RIFFLE_TOKEN, or those of --tokens; with neither, one is generated and shown once.`,
		Example: "  riffle serve --ssh 0.0.0.0:2222 --authorized-keys team.keys\n  riffle serve --http 8080 --fold-every 1m",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	options, flags := &c.options, cmd.Flags()
	flags.StringVar(&options.SSHAddress, "ssh", "", "listen for SSH at this `address`")
	flags.StringVar(&options.AuthorizedKeysPath, "authorized-keys", "", "the `file` of users' public keys (default authorized_keys beside the configuration)")
	flags.StringVar(&options.HostKeyPath, "host-key", "", "the server's private key `file`, generated if missing (default serve/host_key in the store)")
	flags.StringVar(&options.HTTPAddress, "http", "", "listen for HTTP at this `address`")
	flags.StringVar(&options.TokenFilePath, "tokens", "", "a `file` with lines of NAME SCOPES TOKEN")
	flags.StringVar(&options.TLSCertPath, "tls-cert", "", "serve HTTPS with the certificates in this PEM `file`")
	flags.StringVar(&options.TLSKeyPath, "tls-key", "", "the PEM `file` with the certificate's key")
	flags.IntVar(&options.MaxConnections, "max-connections", 1000, "the maximum number of SSH sessions, and of HTTP connections")
	flags.DurationVar(&options.CompactionInterval, "fold-every", 2*time.Second, "how often live events are compacted into the store, while any arrive")
	flags.BoolVar(&c.isVerbose, "verbose", false, "log every request")
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) (err error) {
	if err := c.validateFlags(); err != nil {
		return err
	}
	a, options := c.app, &c.options
	a.setGracePeriod(server.ShutdownTimeout + 5*time.Second)
	options.LiveCatalog, err = c.openLiveCatalog(cmd.Context())
	if err != nil {
		return err
	}
	defer options.LiveCatalog.Close()

	secretsDir := filepath.Join(a.config.Dir, "serve")
	if a.usesCurrentStore() {
		secretsDir, options.OpenStore = filepath.Join(a.newWritableStore().Dir, "serve"), c.reloadStoreSettings
	}
	options.HostKeyPath, options.GeneratedTokenPath = cmp.Or(options.HostKeyPath, filepath.Join(secretsDir, "host_key")), filepath.Join(secretsDir, "tokens")
	options.StaticToken, options.Now, options.TokenOutput, options.Logger = a.Getenv("RIFFLE_TOKEN"), a.Now, a.Err, c.newLogger()
	options.StaleSettings, options.CheckSettings, options.RunSSHSession = a.config.Stale, a.config.Check, newSSHRunner(a, options.LiveCatalog, options.Logger)
	c.applyListenerDefaults()
	return server.Run(cmd.Context(), *options)
}

func (c *serveCommand) validateFlags() error {
	switch options := &c.options; {
	case (options.TLSCertPath == "") != (options.TLSKeyPath == ""):
		return usageErrorf("--tls-cert and --tls-key must be given together")
	case options.MaxConnections < 1 || options.MaxConnections > 1e6:
		return usageErrorf("--max-connections must be from 1 to 1,000,000, got %d", options.MaxConnections)
	case options.CompactionInterval < 0:
		return usageErrorf("--fold-every must not be negative, got %s", options.CompactionInterval)
	}
	return nil
}

// openLiveCatalog opens the catalog that the flags select. Only the current store has later generations to reload.
func (c *serveCommand) openLiveCatalog(ctx context.Context) (*catalog.LiveCatalog, error) {
	if c.app.usesCurrentStore() {
		return c.app.newWritableStore().OpenLive()
	}
	staticCatalog, err := c.app.openCatalog(ctx)
	if err != nil {
		return nil, err
	}
	return catalog.NewLiveCatalog(staticCatalog), nil
}

// applyListenerDefaults sets the default authorized keys file and, if neither --ssh nor --http is given, the default addresses.
func (c *serveCommand) applyListenerDefaults() {
	options := &c.options
	hasKeysFlag := options.AuthorizedKeysPath != ""
	options.AuthorizedKeysPath = cmp.Or(options.AuthorizedKeysPath, filepath.Join(c.app.config.Dir, "authorized_keys"))
	if options.SSHAddress != "" || options.HTTPAddress != "" {
		return
	}
	options.HTTPAddress = defaultHTTPAddress
	if _, err := os.Stat(options.AuthorizedKeysPath); hasKeysFlag || err == nil {
		options.SSHAddress = defaultSSHAddress
	} else {
		options.Logger.Info("SSH is off, since there is no file of keys", "file", options.AuthorizedKeysPath)
	}
}

func (c *serveCommand) newLogger() *slog.Logger {
	options := new(slog.HandlerOptions)
	if c.isVerbose {
		options.Level = slog.LevelDebug
	}
	if c.app.useJSON {
		return slog.New(slog.NewJSONHandler(c.app.Err, options))
	}
	return slog.New(slog.NewTextHandler(c.app.Err, options))
}

// reloadStoreSettings returns the store with the settings now in the configuration file, so that a compaction merges
// nodes by the same rules as the latest import.
func (c *serveCommand) reloadStoreSettings() (ingest.WritableStore, error) {
	store := c.app.newWritableStore()
	currentConfig, err := config.Load(c.app.configPath, c.app.Getenv)
	if err == nil {
		store.Settings = currentConfig.Settings
	}
	return store, err
}
