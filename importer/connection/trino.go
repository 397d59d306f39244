package connection

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// trinoConnector is a database/sql connector for the part of Trino's client protocol that read-only queries need.
type trinoConnector struct {
	baseURL         *url.URL
	credentials     Credentials
	catalog, schema string
	client          *http.Client
}

func (a *Address) openTrino() (*sql.DB, error) {
	credentials, err := a.ResolveCredentials()
	if err != nil {
		return nil, err
	}
	if credentials.Token == "" {
		credentials.User = cmp.Or(credentials.User, a.Getenv("USER"), "riffle")
	}
	catalog, schema, _ := strings.Cut(a.Path(), "/")
	return sql.OpenDB(&trinoConnector{a.BuildBaseURL(), credentials, catalog, schema, NewHTTPClient()}), nil
}

func (c *trinoConnector) Connect(context.Context) (driver.Conn, error) {
	return &trinoConn{trinoConnector: c, transactionID: noTransactionID}, nil
}

func (c *trinoConnector) Driver() driver.Driver { return nil }

const noTransactionID = "NONE"

type trinoConn struct {
	*trinoConnector
	transactionID string
}

func (c *trinoConn) Close() error                        { return nil }
func (c *trinoConn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (c *trinoConn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
func (c *trinoConn) Commit() error                       { return c.Rollback() }

func (c *trinoConn) BeginTx(ctx context.Context, _ driver.TxOptions) (driver.Tx, error) {
	return c, c.executeStatement(ctx, "START TRANSACTION READ ONLY")
}

func (c *trinoConn) Rollback() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	err := c.executeStatement(ctx, "ROLLBACK")
	c.transactionID = noTransactionID
	return err
}

func (c *trinoConn) executeStatement(ctx context.Context, statement string) error {
	rows, err := c.QueryContext(ctx, statement, nil)
	for err == nil {
		err = rows.Next(nil)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c *trinoConn) QueryContext(ctx context.Context, query string, _ []driver.NamedValue) (driver.Rows, error) {
	rows := &trinoRows{conn: c, ctx: ctx}
	err := rows.fetchPage(http.MethodPost, "/v1/statement", query)
	for err == nil && rows.page.Columns == nil && rows.page.NextURI != "" {
		err = rows.fetchPage(http.MethodGet, rows.page.NextURI, "")
	}
	if err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	for _, column := range rows.page.Columns {
		rows.columnNames, rows.columnTypes = append(rows.columnNames, column.Name), append(rows.columnTypes, column.Type)
	}
	return rows, nil
}

// sendRequest sends a request, retrying with exponential backoff while the server is overloaded. It ignores the scheme and
// host of uri, so that credentials go only to the configured server.
func (c *trinoConn) sendRequest(ctx context.Context, method, uri, body string) (*http.Response, error) {
	target, err := c.baseURL.Parse(uri)
	if err != nil {
		return nil, err
	}
	target.Scheme, target.Host = c.baseURL.Scheme, c.baseURL.Host
	for backoff := 50 * time.Millisecond; ; backoff *= 2 {
		request, err := http.NewRequestWithContext(ctx, method, target.String(), strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		c.credentials.Authorize(request)
		request.Header.Set("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME") // otherwise times are rounded to milliseconds
		for name, value := range map[string]string{"User": c.credentials.User, "Source": "riffle", "Catalog": c.catalog, "Schema": c.schema, "Transaction-Id": c.transactionID} {
			if value != "" {
				request.Header.Set("X-Trino-"+name, value)
			}
		}
		response, err := c.client.Do(request)
		if err != nil {
			return nil, err
		}
		switch response.StatusCode {
		case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			if backoff < 5*time.Second {
				response.Body.Close()
				time.Sleep(backoff)
				continue
			}
		}
		return response, nil
	}
}

// trinoPage is one response of the statement API.
type trinoPage struct {
	NextURI string
	Columns []struct{ Name, Type string }
	Data    [][]json.RawMessage
	Error   *struct{ Message string }
}

type trinoRows struct {
	conn                     *trinoConn
	ctx                      context.Context // database/sql passes no context to Next
	page                     trinoPage
	columnNames, columnTypes []string
}

func (r *trinoRows) fetchPage(method, uri, body string) error {
	response, err := r.conn.sendRequest(r.ctx, method, uri, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return errors.New("the server rejected the credentials; set TRINO_PASSWORD or TRINO_TOKEN")
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server returned %s", response.Status)
	}
	r.conn.transactionID = cmp.Or(response.Header.Get("X-Trino-Started-Transaction-Id"), r.conn.transactionID)
	r.page = trinoPage{}
	if err := json.NewDecoder(response.Body).Decode(&r.page); err != nil {
		return fmt.Errorf("invalid Trino response: %w", err)
	}
	if r.page.Error != nil {
		return errors.New(r.page.Error.Message)
	}
	return nil
}

func (r *trinoRows) Columns() []string { return r.columnNames }

func (r *trinoRows) ColumnTypeDatabaseTypeName(i int) string {
	name, _, _ := strings.Cut(r.columnTypes[i], "(")
	if strings.HasSuffix(r.columnTypes[i], ") with time zone") {
		name += " with time zone"
	}
	return strings.ToUpper(name)
}

// ColumnTypePrecisionScale returns the type's parameters, as in decimal(10, 2), varchar(20) and timestamp(3).
func (r *trinoRows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	_, parameters, _ := strings.Cut(r.columnTypes[i], "(")
	count, _ := fmt.Sscanf(parameters, "%d,%d", &precision, &scale) // the scale is optional
	return precision, scale, count > 0
}

// Next returns each value as text: a string unquoted, and any other type as JSON.
func (r *trinoRows) Next(destinations []driver.Value) error {
	for len(r.page.Data) == 0 {
		if r.page.NextURI == "" {
			return io.EOF
		}
		if err := r.fetchPage(http.MethodGet, r.page.NextURI, ""); err != nil {
			return err
		}
	}
	row := r.page.Data[0]
	r.page.Data = r.page.Data[1:]
	for i := range min(len(destinations), len(row)) {
		text := string(row[i])
		destinations[i] = nil
		if text != "null" {
			_ = json.Unmarshal(row[i], &text) // leaves text unchanged unless the value is a JSON string
			destinations[i] = text
		}
	}
	return nil
}

// Close cancels the query if it has not finished.
func (r *trinoRows) Close() error {
	if r.page.NextURI == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), connectTimeout)
	defer cancel()
	response, err := r.conn.sendRequest(ctx, http.MethodDelete, r.page.NextURI, "")
	if err != nil {
		return err
	}
	return response.Body.Close()
}
