package rules

import (
	"slices"
	"strings"
)

// options is a command's arguments, sorted into flags and operands.
type options struct {
	flags    []flag
	operands []string
	dashes   int // how many operands stood before "--"; -1 without one
}

type flag struct{ name, value string }

// oneOf reports whether word is in a list that is separated by spaces.
func oneOf(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// parse reads flags wherever they stand, bundled or not. valued lists those that take a value.
func parse(args []string, valued string) options { return read(args, valued, false) }

// parseLeading reads flags up to the first operand, as a program does that runs another.
func parseLeading(args []string, valued string) options { return read(args, valued, true) }

func read(args []string, valued string, leading bool) options {
	o := options{dashes: -1}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			i++
			if i < len(args) {
				return args[i]
			}
			return ""
		}

		switch {
		case arg == "--":
			o.dashes = len(o.operands)
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case !isFlag(arg) && leading:
			o.operands = slices.Clip(args[i:])
			return o
		case !isFlag(arg):
			o.operands = append(o.operands, arg)
		case oneOf(arg, valued):
			o.flags = append(o.flags, flag{arg, next()})
		case arg[1] == '-':
			name, value, _ := strings.Cut(arg, "=")
			o.flags = append(o.flags, flag{name, value})
		default:
			for at := 1; at < min(len(arg), 32); at++ {
				f := flag{name: "-" + arg[at:at+1]}
				if oneOf(f.name, valued) {
					f.value = arg[at+1:]
					at = len(arg)
					if f.value == "" {
						f.value = next()
					}
				}
				o.flags = append(o.flags, f)
			}
		}
	}

	return o
}

// has reports whether any of the named flags was given.
func (o options) has(names string) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return oneOf(f.name, names) })
}

// abbreviates reports whether a long flag was given, perhaps cut down to as little as its first n bytes.
func (o options) abbreviates(name string, n int) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool {
		return len(f.name) >= n && strings.HasPrefix(name, f.name)
	})
}

func (o options) values(names string) []string {
	var values []string
	for _, f := range o.flags {
		if oneOf(f.name, names) {
			values = append(values, f.value)
		}
	}
	return values
}

func (o options) value(names string) string { return last(o.values(names)) }

func (o options) operand(i int) string {
	if i < len(o.operands) {
		return o.operands[i]
	}
	return ""
}

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// after returns words without the first n.
func after(words []string, n int) []string { return words[min(n, len(words)):] }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
