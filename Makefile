GOLANGCI_LINT = go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test lint generate bench ci

# Builds ./riffle.
build:
	go build -o riffle .

# Runs the tests that need no server.
test:
	go test ./...

lint:
	go mod tidy -diff
	go vet -tags servers,heavy ./...
	$(GOLANGCI_LINT) run ./...

# Rewrites the generated files.
generate:
	go generate ./...

# Prints the headline figures. For example: make bench BENCHFLAGS='-scales 1 -peers ENVIRONMENT'
bench:
	go run ./internal/bench -seed 23 $(BENCHFLAGS)

# Runs everything that CI does, including the tests against real servers.
ci:
	.ci/run
