package catalog

import (
	"riffle/importer/format/propgraph"
	"riffle/model"
)

// IsAssociation reports whether an edge with rel and weight is evidence that its endpoints belong to the same cluster.
func IsAssociation(rel model.Rel, weight float64) bool {
	return rel != model.RelConsumed && (weight > 0 || weight == 0 && !propgraph.IsOrganizational(rel))
}

// HubEdgeThreshold is the edge count above which a neighborhood traversal does not expand a node, unless it is a root.
const HubEdgeThreshold = 1000

// NeighborhoodNodeLimit is the maximum number of nodes that a neighborhood traversal reads per root.
const NeighborhoodNodeLimit = 20_000

// DiagramNodeLimit is the maximum number of nodes that are read beyond those in a diagram, to detect its weak bridges.
const DiagramNodeLimit = 1500

// NeighborhoodMargin is how many hops past the requested depth are read, so that the clusters at both ends of an edge
// are complete.
const NeighborhoodMargin = 8

// The limits of the traversal that confirms a weak bridge in a diagram, starting from its
// endpoints. On a lake, each hop costs one round of requests.
const (
	BridgeCheckDepth     = 2
	BridgeCheckNodeLimit = 256
)
