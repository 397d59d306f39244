// Package pagereport builds the page of one node, which the explorer and `riffle show` share, and renders it as text.
package pagereport
