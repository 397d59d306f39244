package connection

import (
	"cmp"
	"database/sql"
	"errors"
	"path/filepath"

	"github.com/go-sql-driver/mysql"
	"gopkg.in/ini.v1"
)

const defaultMySQLPort = "3306"

func (a *Address) openMySQL() (*sql.DB, error) {
	options := a.url.Query()
	socket := cmp.Or(options.Get("socket"), options.Get("unix_socket"))
	options.Del("socket")
	options.Del("unix_socket")
	options.Set("tls", cmp.Or(options.Get("tls"), "preferred"))
	network := "tcp(" + a.FormatHostPort() + ")"
	if socket != "" {
		network = "unix(" + socket + ")"
	}
	config, err := mysql.ParseDSN(network + "/?" + options.Encode())
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd = a.url.User.Username(), cmp.Or(a.password, a.Getenv("MYSQL_PWD"))
	if config.User == "" || config.Passwd == "" {
		// MySQL option files allow keys without values, and # inside a value.
		syntax := ini.LoadOptions{Loose: true, AllowBooleanKeys: true, SpaceBeforeInlineComment: true, IgnoreContinuation: true, KeyValueDelimiters: "="}
		file, err := ini.LoadSources(syntax, filepath.Join(a.lookupHomeDirectory(), ".my.cnf"))
		if err != nil {
			return nil, errors.New("~/.my.cnf cannot be read as an option file") // the original error quotes a line, which may contain a secret
		}
		client := file.Section("client")
		config.User = cmp.Or(config.User, client.Key("user").Value(), a.Getenv("USER"))
		config.Passwd = cmp.Or(config.Passwd, client.Key("password").Value())
	}
	config.DBName, config.Timeout = a.Path(), cmp.Or(config.Timeout, connectTimeout)
	config.MultiStatements, config.Logger = false, new(mysql.NopLogger)
	config.ParseTime = false // parsing would add a time zone to values without one, and convert 0000-00-00
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}
