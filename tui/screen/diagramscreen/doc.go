// Package diagramscreen draws a node's neighborhood as boxes and arrows, and exports it as a slice.
package diagramscreen
