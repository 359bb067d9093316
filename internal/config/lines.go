package config

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lineOf finds a dotted key, in which a number is an item of a list.
func (f File) lineOf(key string) int {
	index := lineIndex{ends: map[string]int{}}
	index.parser.Reset([]byte(f.Text))
	table := ""
	repeats := map[string]int{}

	for index.parser.NextExpression() {
		switch node := index.parser.Expression(); node.Kind {
		case unstable.Table:
			table = index.note("", node)
		case unstable.ArrayTable:
			list := index.note("", node)
			table = fmt.Sprint(list, ".", repeats[list])
			repeats[list]++
			index.ends[table] = index.last
		case unstable.KeyValue:
			index.value(index.note(table, node), node.Value())
		}
	}

	for ; key != ""; key = key[:max(strings.LastIndexByte(key, '.'), 0)] {
		if end := index.ends[key]; end > 0 {
			return strings.Count(f.Text[:end-1], "\n") + 1
		}
	}
	return 0
}

type lineIndex struct {
	parser unstable.Parser
	// ends holds the offset after the first byte of each key, and last that of the latest.
	ends map[string]int
	last int
}

// note records where each part of a node's key first stands, and returns the whole key.
func (x *lineIndex) note(key string, node *unstable.Node) string {
	for parts := node.Key(); parts.Next(); {
		key = strings.TrimPrefix(key+"."+string(parts.Node().Data), ".")
		x.last = int(parts.Node().Raw.Offset) + 1
		if x.ends[key] == 0 {
			x.ends[key] = x.last
		}
	}
	return key
}

func (x *lineIndex) value(key string, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		if child := children.Node(); node.Kind == unstable.InlineTable {
			x.value(x.note(key, child), child.Value())
		} else if node.Kind == unstable.Array {
			item := fmt.Sprint(key, ".", i)
			if child.Raw.Length > 0 {
				x.ends[item] = int(child.Raw.Offset) + 1
			}
			x.value(item, child)
		}
	}
}
