// Package inline finds the function calls in a short program in Python, JavaScript, Ruby, Perl or PHP, with those
// arguments that are written out. It reads tokens, not grammar: enough to tell a call from a string or a comment.
package inline

import "strings"

// A Call is one call of a function or a method.
type Call struct {
	Name string // the last part: rmtree, for shutil.rmtree
	// Receiver is the name before the last dot. Subject is the value there, as in Path("x").unlink().
	Receiver, Subject string
	// Args holds the leading arguments whose value is known. A list of strings counts as that many.
	Args []string
	List bool   // the first argument was a list
	Rest string // the start of the text after the name
}

// Context says how to read a program.
type Context struct {
	Home    string
	Slashes bool // comments start with //, not #
}

type token struct {
	text   string
	quoted bool
	end    int
}

type reader struct {
	Context
	tokens []token
	values map[string]string // variables that were given a known value
}

const (
	maxNesting = 8
	maxValue   = 4096
)

// Calls lists the calls in a program, in order.
func Calls(code string, ctx Context) []Call {
	r := reader{ctx, scan(code, ctx.Slashes), map[string]string{}}
	var calls []Call
	subjects := map[int]string{} // by the position of the token after them

	for i, t := range r.tokens {
		if t.quoted || !isNameByte(t.text[0]) {
			continue
		}
		if value, next, ok := r.expression(i, 0); ok && r.sign(next) == "." {
			subjects[next] = value
		}

		if r.sign(i+1) == "=" && r.sign(i+2) != "=" {
			value, next, ok := r.expression(i+2, 0)
			delete(r.values, t.text)
			if ok && r.sign(next) != "." && r.sign(next) != "%" {
				r.values[t.text] = value
			}
			continue
		}

		first := i + 2
		if r.sign(i+1) != "(" && r.sign(i+1) != "glob" {
			// Ruby and Perl need no brackets.
			first = i + 1
			if first == len(r.tokens) || !r.tokens[first].quoted {
				continue
			}
		}

		call := Call{Name: t.text, Rest: code[t.end:min(len(code), t.end+80)], List: r.sign(first) == "["}
		if r.sign(i-1) == "." {
			call.Receiver = r.sign(i - 2)
			call.Subject = subjects[i-1]
		}
		call.Args, _ = r.arguments(first, 0)
		calls = append(calls, call)
	}

	return calls
}

// sign returns the token at i, unless it is a string.
func (r *reader) sign(i int) string {
	if i < 0 || i >= len(r.tokens) || r.tokens[i].quoted {
		return ""
	}
	return r.tokens[i].text
}

func (r *reader) arguments(i, depth int) (values []string, next int) {
	for len(values) < 64 {
		if r.sign(i) == "[" {
			i++
		}

		value, next, ok := r.expression(i, depth)
		if !ok || r.sign(next) == "." || r.sign(next) == "%" {
			break
		}

		values = append(values, value)
		i = next
		if r.sign(i) == "]" {
			i++
		}
		if r.sign(i) != "," {
			break
		}
		i++
	}
	return values, i
}

// expression reads strings and paths that are joined by + or /.
func (r *reader) expression(i, depth int) (value string, next int, ok bool) {
	value, next, ok = r.operand(i, depth)
	for ok && (r.sign(next) == "+" || r.sign(next) == "/") {
		if r.sign(next) == "/" {
			value += "/"
		}
		var more string
		more, next, ok = r.operand(next+1, depth)
		value += more
		ok = ok && len(value) < maxValue && next-i < 64
	}

	return value, next, ok
}

func (r *reader) operand(i, depth int) (value string, next int, ok bool) {
	if i >= len(r.tokens) || depth > maxNesting {
		return "", i, false
	}
	if r.tokens[i].quoted {
		return r.tokens[i].text, i + 1, true
	}
	if value, ok := r.values[r.sign(i)]; ok && r.sign(i+1) != "(" {
		return value, i + 1, true
	}
	if r.sign(i) == "require" && r.sign(i+4) == "." {
		i += 5
	}

	for n := 0; r.sign(i+1) == "." && n < maxNesting; n++ {
		i += 2
	}

	name := r.sign(i)
	opener := r.sign(i + 1)
	var args []string
	next = i + 1

	switch {
	case (opener == "[" || opener == "{") && i+3 < len(r.tokens):
		args = []string{r.tokens[i+2].text}
		next = i + 4
	case opener == "(":
		args, next = r.arguments(i+2, depth+1)
		if r.sign(next) != ")" {
			return "", next, false
		}
		next++
	}

	value = strings.Join(args, "/")
	switch name {
	case "home", "homedir", "HOME":
		return r.Home, next, opener == "(" || r.sign(i-1) == "."
	case "environ", "getenv", "get", "env", "ENV", "$ENV":
		return r.Home, next, value == "HOME"
	case "getcwd", "cwd", "pwd":
		return ".", next, opener == "("
	case "expanduser", "expand_path":
		if rest, tilde := strings.CutPrefix(value, "~"); tilde {
			value = r.Home + rest
		}
		return value, next, len(args) > 0
	case "Path", "glob", "join", "abspath", "resolve", "realpath", "str":
		return value, next, len(args) > 0 && len(value) < maxValue
	}

	return "", next, false
}

func scan(code string, slashes bool) []token {
	var tokens []token
	for i := 0; i < len(code); {
		rest := code[i:]
		n := 1
		switch c := rest[0]; {
		case c <= ' ':
		case (c == '#' && !slashes) || (slashes && strings.HasPrefix(rest, "//")):
			line, _, _ := strings.Cut(rest, "\n")
			n = len(line)
		case c == '"' || c == '\'' || c == '`':
			var text string
			text, n = quoted(rest)
			tokens = append(tokens, token{text, true, i + n})
		default:
			for isNameByte(c) && n < len(rest) && isNameByte(rest[n]) {
				n++
			}
			tokens = append(tokens, token{rest[:n], false, i + n})
		}

		i += n
	}

	return tokens
}

// quoted reads the string that code starts with.
func quoted(code string) (text string, length int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}

	var out strings.Builder
	for i := len(quote); i < len(code); i++ {
		if strings.HasPrefix(code[i:], quote) {
			return out.String(), i + len(quote)
		}

		if code[i] == '\\' && i+1 < len(code) {
			i++
			if code[i] == 'n' {
				out.WriteByte('\n')
				continue
			}
		}
		out.WriteByte(code[i])
	}

	return out.String(), len(code)
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z')
}
