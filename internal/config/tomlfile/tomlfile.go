// Package tomlfile holds TOML to limits. The decoder's memory grows with the square of a key's parts, and its time
// with that of the keys.
package tomlfile

import (
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	maxBytes = 4 << 20
	maxDepth = 100
	maxItems = 20_000
)

// CheckLimits comes before decoding, to which it leaves faults of syntax.
func CheckLimits(text []byte) error {
	if len(text) > maxBytes {
		return fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}

	var parser unstable.Parser
	var seen extent
	for parser.Reset(text); parser.NextExpression(); {
		seen.add(parser.Expression(), 0)
		switch {
		case seen.depth > maxDepth:
			return fmt.Errorf("keys or values are nested deeper than the limit of %d levels", maxDepth)
		case seen.items > maxItems:
			return fmt.Errorf("it holds more than the limit of %d keys and values", maxItems)
		}
	}

	return nil
}

type extent struct{ depth, items int }

func (e *extent) add(node *unstable.Node, depth int) {
	switch node.Kind {
	case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
		for parts := node.Key(); parts.Next(); e.items++ {
			depth++
		}
		if node.Kind == unstable.KeyValue {
			e.add(node.Value(), depth)
		}
	case unstable.Array:
		depth++
		fallthrough
	default:
		e.items++
		for children := node.Children(); children.Next(); {
			e.add(children.Node(), depth)
		}
	}
	e.depth = max(e.depth, depth)
}
