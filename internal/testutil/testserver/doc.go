// Package testserver starts real database servers on the loopback interface, for tests with the build tag servers.
package testserver
