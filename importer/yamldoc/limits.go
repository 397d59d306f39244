package yamldoc

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"riffle/importer"
)

// Size limits for one document. The parser allocates up to a hundred times the input size.
const (
	MaxSize         = 16 << 20 // bytes
	MaxExpandedSize = 4 * MaxSize
)

// expandedSize accumulates the size of a document with every alias expanded, which is what readers traverse.
type expandedSize struct {
	byteCount int
	lastLine  int // the highest line number visited
}

func (e *expandedSize) addNode(node *yaml.Node, depth int) error {
	const bytesPerNode = 8
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	e.byteCount, e.lastLine = e.byteCount+bytesPerNode+len(node.Value), max(e.lastLine, node.Line)
	switch {
	case e.byteCount > MaxExpandedSize:
		return fmt.Errorf("with its aliases written out, the YAML is larger than the limit of %d MiB", MaxExpandedSize>>20)
	case depth > importer.MaxNestingDepth:
		return newNestingError()
	}
	for _, child := range node.Content {
		if err := e.addNode(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func newNestingError() error {
	return fmt.Errorf("YAML is nested deeper than the limit of %d levels", importer.MaxNestingDepth)
}
