package rules

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/shell"
)

// A findNode is a part of find's expression.
type findNode struct {
	op       string // a test, an action, or one of -a, -o and !
	value    string
	regexp   *regexp.Regexp
	command  []string
	children []*findNode
}

// findExpression is find's expression, read far enough to say which files may reach each action.
type findExpression struct {
	args               []string // what is left to read
	tree               *findNode
	actions            []*findNode
	minDepth, maxDepth int
	prunes             bool
}

func (c call) find() string {
	args := c.args
	for len(args) > 0 && oneOf(args[0], "-H -L -P -E -x") {
		args = args[1:]
	}

	n := slices.IndexFunc(args, func(arg string) bool { return isFlag(arg) || arg == "(" || arg == "!" })
	if n < 0 {
		n = len(args)
	}

	starts := slices.DeleteFunc(slices.Clone(args[:n]), func(start string) bool { return shell.Emptied(start) == "" })
	if len(starts) == 0 {
		starts = []string{"."}
	}

	x := findExpression{args: args[n:], maxDepth: maxPath}
	x.tree = x.alternatives(0)
	if len(x.actions) == 0 {
		x.actions = []*findNode{{op: "-print"}}
		x.tree = &findNode{op: "-a", children: []*findNode{x.tree, x.actions[0]}}
	}

	var out strings.Builder
	for _, start := range starts {
		for _, action := range x.actions {
			if !c.walker.Enter() {
				return shell.Output
			}

			word := c.found(&x, start, action)
			switch {
			case action.op == "-delete":
				c.remove(word, false)
			case action.command != nil:
				out.WriteString(c.run(c.Scope, substitute(action.command, "{}", word)))
			default:
				out.WriteString(word + "\n")
			}

			c.walker.Leave()
		}
	}

	return out.String()
}

// found returns a word for the files below start that may reach an action.
func (c call) found(x *findExpression, start string, action *findNode) string {
	from, ok := c.selectionOf(start, true)
	if !ok {
		return shell.Given
	}

	names, _ := x.tree.namesBefore(action)
	prefix := shell.Plain(strings.TrimSuffix(start, "/"))
	visit := func(e entry) findVisit {
		v := findVisit{entry: e, shown: prefix + e.Path[len(from.root):], action: action}
		v.evaluate(x.tree, true)
		return v
	}

	return c.narrowed(from, selection{names: names, picks: func(e entry) bool {
		if depth := strings.Count(e.Path[len(from.root):], "/"); from.named &&
			(depth < x.minDepth || depth > x.maxDepth) {
			return false
		}

		for up := e; x.prunes && len(up.Path) > len(from.root); {
			up.Path = path.Dir(up.Path)
			up.dir = true
			if within(up.Path, from.root) && visit(up).pruned {
				return false
			}
		}
		return visit(e).reached
	}})
}

func (x *findExpression) next() string {
	if len(x.args) == 0 {
		return ""
	}
	word := x.args[0]
	x.args = x.args[1:]
	return word
}

func (x *findExpression) alternatives(depth int) *findNode {
	all := &findNode{op: "-a"}
	either := &findNode{op: "-o", children: []*findNode{all}}
	negated := false

	for len(x.args) > 0 {
		var node *findNode
		switch word := x.next(); {
		case word == ")" && depth > 0:
			return either
		case word == "(" && depth < 32:
			node = x.alternatives(depth + 1)
		case oneOf(word, "-o -or ,"):
			all = &findNode{op: "-a"}
			either.children = append(either.children, all)
		case oneOf(word, "! -not"):
			negated = !negated
		case isFlag(word) && !oneOf(word, "-a -and"):
			node = x.primary(word)
		}

		if node != nil && negated {
			node = &findNode{op: "!", children: []*findNode{node}}
			negated = false
		}

		if node != nil {
			all.children = append(all.children, node)
		}
	}

	return either
}

func (x *findExpression) primary(op string) *findNode {
	node := &findNode{op: op}
	switch op {
	case "-exec", "-execdir", "-ok", "-okdir":
		node.command = []string{}
		for len(x.args) > 0 && !oneOf(x.args[0], "; +") {
			node.command = append(node.command, x.next())
		}
		x.actions = append(x.actions, node)
	case "-delete", "-print", "-print0", "-printf":
		x.actions = append(x.actions, node)
	case "-maxdepth":
		if n, err := strconv.Atoi(x.next()); err == nil {
			x.maxDepth = n
		}
	case "-mindepth":
		x.minDepth, _ = strconv.Atoi(x.next()) // unknown counts as none
	case "-prune":
		x.prunes = true
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-type", "-size", "-regex":
		node.value = shell.Plain(x.next())
		if op == "-regex" {
			node.regexp, _ = regexp.Compile("^(?:" +
				strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|").Replace(node.value) + ")$")
		}
	}

	return node
}

// namesBefore returns name patterns of which one must fit for the node to be true or, if it holds the action, to
// reach it.
func (n *findNode) namesBefore(action *findNode) (names []string, holds bool) {
	switch n.op {
	case "-name", "-iname":
		return []string{n.value}, false
	case "-empty":
		return []string{"*.tmp"}, false // an empty file is as little a loss
	case "-a":
		for _, child := range n.children {
			own, holds := child.namesBefore(action)
			if names == nil {
				names = own
			}
			if holds {
				return names, true
			}
		}
	case "-o":
		unbounded := false
		for _, child := range n.children {
			own, holds := child.namesBefore(action)
			if holds {
				return own, true
			}
			names = append(names, own...)
			unbounded = unbounded || own == nil
		}

		if unbounded {
			return nil, false
		}
	}
	return names, n == action
}

// A findVisit evaluates the expression for one file. A test on times, owners and the like may go either way.
type findVisit struct {
	entry
	shown           string // the path as find would print it
	action          *findNode
	reached, pruned bool
}

// evaluate is told whether the node is sure to be reached.
func (v *findVisit) evaluate(n *findNode, sure bool) (mayBeTrue, mayBeFalse bool) {
	known := func(is bool) (bool, bool) { return is, !is }
	v.reached = v.reached || n == v.action
	switch n.op {
	case "!":
		mayBeFalse, mayBeTrue = v.evaluate(n.children[0], sure)
		return mayBeTrue, mayBeFalse
	case "-a":
		for _, child := range n.children {
			yes, no := v.evaluate(child, sure && !mayBeFalse)
			mayBeFalse = mayBeFalse || no
			if !yes {
				return false, true
			}
		}
		return true, mayBeFalse
	case "-o":
		for _, child := range n.children {
			yes, no := v.evaluate(child, sure && !mayBeTrue)
			mayBeTrue = mayBeTrue || yes
			if !no {
				return true, false
			}
		}
		return mayBeTrue, true
	case "-name":
		return known(shell.Match(n.value, path.Base(v.shown)))
	case "-iname":
		return known(shell.Match(strings.ToLower(n.value), strings.ToLower(path.Base(v.shown))))
	case "-path", "-wholename":
		return known(shell.Match(n.value, v.shown))
	case "-type":
		return known((v.dir && strings.Contains(n.value, "d")) || (!v.dir && strings.Contains(n.value, "f")))
	case "-empty", "-xtype":
		return known(false) // such files hold nothing to lose
	case "-size":
		return n.value != "0", true
	case "-regex":
		if n.regexp != nil {
			return known(n.regexp.MatchString(v.shown))
		}
	case "-prune":
		v.pruned = v.pruned || sure
		return known(true)
	case "-maxdepth", "-mindepth", "-depth", "-print", "-print0", "-delete":
		return known(true)
	}

	return true, true
}

// fd rewrites a call of fd as the find that does the same.
func (c call) fd() string {
	own := c.args
	command := []string(nil)
	if i := slices.IndexFunc(own, func(arg string) bool { return oneOf(arg, "-x -X --exec --exec-batch") }); i >= 0 {
		command = own[i+1:]
		own = own[:i]
	}

	o := parse(own, "-e -t -d -E --extension --type --max-depth --exclude")
	args := slices.Concat(after(o.operands, 1), []string{"-mindepth", "1"})
	if o.has("-e --extension") {
		args = append(args, "-name", "*."+o.value("-e --extension"))
	}

	if pattern := o.operand(0); o.has("-g --glob") || isCache(pattern) {
		args = append(args, "-name", pattern)
	} else if pattern != "" {
		args = append(args, "-regex", ".*"+strings.TrimPrefix(pattern, "^")+"[^/]*")
	}

	if command != nil {
		args = slices.Concat(args, []string{"-exec"}, command, []string{"{}"})
	}
	c.args = args
	return c.find()
}
