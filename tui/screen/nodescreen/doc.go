// Package nodescreen shows one node: its page, its lineage trees, and the preview that other screens embed.
package nodescreen
