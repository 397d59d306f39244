// Package diffreport renders the differences between two catalogs as text, as JSON and as a pull request comment.
package diffreport
