// Package nodeview draws nodes, their usage, health and lineage counts, so that they look the same on every screen.
package nodeview
