package airflow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"riffle/importer/connection"
)

// apiClient calls the REST API of Airflow 2 or 3.
type apiClient struct {
	httpClient  *http.Client
	baseURL     *url.URL
	credentials connection.Credentials
	apiVersion  string // v2 for Airflow 3, v1 for Airflow 2
}

var errNotFound = errors.New("the server returned 404 Not Found")

func connectAndAuthenticate(ctx context.Context, address *connection.Address) (*apiClient, error) {
	credentials, err := address.ResolveCredentials()
	if err != nil {
		return nil, err
	}
	c := &apiClient{httpClient: connection.NewHTTPClient(), baseURL: address.BuildBaseURL().JoinPath("/", address.Path()),
		credentials: connection.Credentials{Token: credentials.Token}, apiVersion: "v2"}
	if err := c.getJSON(ctx, "version", nil, new(struct{})); errors.Is(err, errNotFound) {
		c.apiVersion, c.credentials = "v1", credentials
		return c, nil
	} else if err != nil || credentials.Token != "" {
		return c, err
	}
	var tokenResponse struct {
		Token string `json:"access_token"`
	}
	method, body := http.MethodGet, []byte(nil) // a GET issues a token if the server treats everyone as an administrator
	if credentials.User != "" {
		method = http.MethodPost
		body, _ = json.Marshal(map[string]string{"username": credentials.User, "password": credentials.Password}) // strings always marshal
	}
	if err := c.sendRequest(ctx, method, c.baseURL.JoinPath("auth", "token"), body, &tokenResponse); err != nil {
		return nil, fmt.Errorf("authenticating: %w; set AIRFLOW_USER and AIRFLOW_PASSWORD, or AIRFLOW_TOKEN", err)
	}
	c.credentials.Token = tokenResponse.Token
	return c, nil
}

// sendRequest sends a request and decodes the JSON response into result. Errors never quote the response body, which may echo a
// secret.
func (c *apiClient) sendRequest(ctx context.Context, method string, target *url.URL, body []byte, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	c.credentials.Authorize(request)
	response, err := c.httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return fmt.Errorf("%s: %w", target.Path, errNotFound)
	} else if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: the server returned %s", target.Path, response.Status)
	}
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return fmt.Errorf("%s: invalid Airflow response: %w", target.Path, err)
	}
	return nil
}

func (c *apiClient) getJSON(ctx context.Context, path string, query url.Values, result any) error {
	target := c.baseURL.JoinPath("api", c.apiVersion, path)
	target.RawQuery = query.Encode()
	return c.sendRequest(ctx, http.MethodGet, target, nil, result)
}

// fetchAllPages fetches the entries under key in the collection at path, page by page: up to limit, or all if limit is zero. The
// server may return smaller pages than requested.
func fetchAllPages[T any](ctx context.Context, c *apiClient, path, key, order string, limit int) ([]T, error) {
	var all []T
	for {
		query := url.Values{"limit": {"100"}, "offset": {strconv.Itoa(len(all))}}
		if order != "" {
			query.Set("order_by", order)
		}
		if limit > 0 {
			query.Set("limit", strconv.Itoa(limit-len(all)))
		}
		var page map[string]json.RawMessage
		var entries []T
		if err := c.getJSON(ctx, path, query, &page); err != nil {
			return nil, err
		} else if err := json.Unmarshal(page[key], &entries); err != nil {
			return nil, fmt.Errorf("%s: invalid %q in the Airflow response: %w", path, key, err)
		}
		total, _ := strconv.Atoi(string(page["total_entries"])) // zero if missing, which ends the loop
		all = append(all, entries...)
		if len(entries) == 0 || len(all) >= total || limit > 0 && len(all) >= limit {
			return all, nil
		}
	}
}
