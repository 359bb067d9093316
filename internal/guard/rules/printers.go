package rules

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/shell"
)

// maxPrinted bounds what one command is taken to print.
const maxPrinted = 512 << 10

// printer handles the programs whose output matters, because another command may take it as code or as file names.
func (c call) printer() (string, bool) {
	switch c.name {
	case ":", "true", "false", "cd", "test", "[", "sleep":
		return "", true
	case "echo":
		return echo(c.args), true
	case "printf":
		return printf(c.args), true
	case "cat", "zcat", "gunzip", "pv":
		return c.input(parse(c.args, "").operands), true
	case "tee":
		o := parse(c.args, "")
		for _, target := range o.operands {
			content := c.Stdin
			appending := o.has("-a --append")
			if !appending && c.walker.Feeds(c.Scope, target) {
				content = "" // tee may empty the file before it is read
			}
			c.Redirect(c.Call, target, content, appending)
		}

		if len(o.operands) > 0 {
			return saved(c.Stdin), true
		}
		return c.Stdin, true
	case "yes":
		return cmp.Or(strings.Join(c.args, " "), "y") + "\n", true
	case "sort", "uniq", "head", "tail", "tac", "tr":
		if _, _, _, selected := shell.CutToken(c.Stdin); selected {
			return c.Stdin, true // any of the files may pass
		}
	case "grep", "egrep", "rg":
		return c.grep(), true
	case "ls":
		return c.ls(), true
	case "pwd":
		return c.Scope.Dir + "\n", true
	case "dirname":
		return path.Dir(strings.TrimSuffix(last(c.args), "/")) + "\n", true
	case "basename":
		return path.Base(parse(c.args, "").operand(0)) + "\n", true
	case "realpath", "readlink":
		return c.Abs(last(c.args)) + "\n", true
	case "which":
		return "/usr/bin/" + last(c.args) + "\n", true
	case "mktemp":
		return "/tmp/tmp." + shell.Given + "\n", true
	case "date", "uuidgen", "whoami", "hostname", "id", "uname", "seq", "nproc":
		return shell.Given + "\n", true
	case "curl", "wget", "fetch", "http", "https", "xh", "iwr", "irm", "invoke-webrequest", "invoke-restmethod":
		return c.download(), true
	case "sha256sum", "sha512sum", "shasum", "gpg", "cosign", "minisign":
		if c.hasFlag("-c|--check|--verify|-V") || c.name == "cosign" {
			c.trustDownloads()
		}
	}
	return "", false
}

// input returns what a filter reads: its files, or else standard input.
func (c call) input(files []string) string {
	if len(files) == 0 {
		return c.Stdin
	}

	var all strings.Builder
	for _, file := range files {
		if all.Len() > maxPrinted {
			break
		}
		if oneOf(file, "- /dev/stdin") {
			all.WriteString(c.Stdin)
		} else {
			all.WriteString(c.Read(c.Scope, file))
		}
	}

	return all.String()
}

func echo(args []string) string {
	end := "\n"
	escapes := false
	for len(args) > 0 && isFlag(args[0]) && strings.Trim(args[0][1:], "neE") == "" {
		escapes = escapes || strings.Contains(args[0], "e")
		if strings.Contains(args[0], "n") {
			end = ""
		}
		args = args[1:]
	}

	if escapes {
		return shell.Escapes(strings.Join(args, " ")) + end
	}
	return strings.Join(args, " ") + end
}

func printf(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}

	format := shell.Escapes(args[0])
	args = args[1:]
	var out strings.Builder

	for {
		unused := len(args)
		for rest := format; rest != ""; {
			before, verb, found := strings.Cut(rest, "%")
			out.WriteString(before)
			verb = strings.TrimLeft(verb, "-+ #.0123456789")
			rest = strings.ToValidUTF8(verb[min(1, len(verb)):], "")
			if found && strings.HasPrefix(verb, "%") {
				out.WriteByte('%')
			} else if found && len(args) > 0 {
				out.WriteString(args[0])
				args = args[1:]
			}
		}

		if len(args) == 0 || len(args) == unused || out.Len() > maxPrinted {
			return out.String()
		}
	}
}

func (c call) download() string {
	valued := "-o --output -H -X -d -u -A -e -F -T -w -x -m"
	output := "-o --output"
	if c.name == "wget" {
		valued = "-O --output-document -o -P -U -T -t"
		output = "-O --output-document"
	}

	o := parse(c.args, valued)
	if address := strings.Join(o.operands, " "); c.hasFlag("-X=DELETE|-XDELETE|--request=DELETE") &&
		strings.Contains(address, ":9200/") && !containsAny(address, "/_doc/", "/_search") {
		c.report("db.drop") // an Elasticsearch index
	}

	target := o.value(output)
	if target == "" && (c.name == "wget" || o.has("-O --remote-name")) {
		if i := slices.IndexFunc(o.operands, func(word string) bool { return strings.Contains(word, "/") }); i >= 0 {
			address, _, _ := strings.Cut(shell.Plain(o.operands[i]), "?")
			target = path.Join(o.value("-P"), path.Base(address))
		}
	}

	if target == "" || oneOf(target, "- /dev/stdout") {
		return shell.Download
	}
	c.Redirect(c.Call, target, shell.Download, false)
	return ""
}

// trustDownloads notes that the files fetched so far were checked against a sum or a signature.
func (j *judge) trustDownloads() {
	for name, content := range j.contents {
		if content == shell.Download {
			j.contents[name] = shell.Output
		}
	}
}

// fileKey names a file in judge.contents.
func (c call) fileKey(name string) string {
	if c.Machine != shell.Local && !strings.HasPrefix(name, "/dev/fd/") {
		return "remote:" + c.Abs(name)
	}
	return c.Abs(name)
}

// Read implements shell.Host. Only what the command line itself wrote is known.
func (j *judge) Read(scope *shell.Scope, name string) string {
	if name == "/dev/null" {
		return ""
	}
	if content, ok := j.contents[call{Call: shell.Call{Scope: scope}}.fileKey(name)]; ok {
		return content
	}
	return shell.Output
}

// Pipe implements shell.Host.
func (j *judge) Pipe(content string) string {
	name := "/dev/fd/" + strconv.Itoa(10+len(j.contents))
	j.contents[name] = content
	return name
}
