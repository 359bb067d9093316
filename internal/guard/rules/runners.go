package rules

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// This file judges the programs that make commands out of a list.

func (c call) xargs() string {
	o := parseLeading(c.args, "-I -J -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file")
	input := c.listedInput(o)
	if len(o.operands) == 0 {
		return input
	}

	placeholder := o.value("-I -J --replace")
	if placeholder == "" && o.has("-i --replace") {
		placeholder = "{}"
	}

	var items []string
	switch {
	case o.has("-0 --null -d --delimiter"):
		items = linesOf(input)
	case placeholder != "":
		for _, line := range linesOf(input) {
			items = append(items, strings.Join(unquotedFields(line), " "))
		}
	default:
		items = unquotedFields(input)
	}

	if placeholder == "" && o.value("-n -L --max-args") != "1" {
		return c.run(c.Scope, slices.Concat(o.operands, items))
	}

	var out strings.Builder
	for _, item := range items {
		if placeholder == "" {
			out.WriteString(c.run(c.Scope, append(slices.Clone(o.operands), item)))
		} else {
			out.WriteString(c.run(c.Scope, substitute(o.operands, placeholder, item)))
		}
	}
	return out.String()
}

// parallel judges GNU parallel, which hands each job to a shell. Without a command, its items are the commands.
func (c call) parallel() string {
	o := parseLeading(c.args, "-I -j -P -n -N -a -d -S --jobs --arg-file --delimiter --colsep --halt --joblog "+
		"--results --timeout --retries --delay --workdir --sshlogin --max-args")
	command := o.operands

	var items []string
	if i := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, ":::") }); i < 0 {
		items = linesOf(c.listedInput(o))
	} else {
		items = c.parallelItems(command[i:])
		command = command[:i]
	}

	template := strings.Join(command, " ")
	if o.has("-q --quote") {
		template = quoteAll(command)
	}
	placeholder := cmp.Or(o.value("-I"), "{}")

	var out strings.Builder
	for _, item := range items {
		job := item
		if strings.Contains(template, placeholder) {
			job = strings.Replace(template, placeholder, quoteAll([]string{item}), 32)
		} else if template != "" {
			job = template + " " + quoteAll([]string{item})
		}
		out.WriteString(c.script(c.Child(nil), job))
	}
	return out.String()
}

// parallelItems reads the lists after ":::", and the files of lists after "::::".
func (c call) parallelItems(words []string) (items []string) {
	areFiles := false
	for _, word := range words {
		switch {
		case strings.HasPrefix(word, ":::"):
			areFiles = strings.HasPrefix(word, "::::")
		case areFiles:
			items = append(items, linesOf(c.Read(c.Scope, word))...)
		default:
			items = append(items, word)
		}
	}
	return items
}

// eachAsScript judges a program whose every operand is a command line.
func (c call) eachAsScript(valued, scripts string) string {
	o := parse(c.args, valued+" "+scripts)
	for _, script := range slices.Concat(o.values(scripts), o.operands) {
		c.script(c.Child(nil), script)
	}
	return shell.Output
}

func (c *call) listedInput(o options) string {
	input := c.takeStdin()
	if o.has("-a --arg-file") {
		input = c.Read(c.Scope, o.value("-a --arg-file"))
	}
	return cmp.Or(input, shell.Output)
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
}

// unquotedFields splits as xargs does: at white space that is not within quotes.
func unquotedFields(text string) (fields []string) {
	var field strings.Builder
	var quote rune
	for _, r := range text + "\n" {
		switch {
		case r == '\n' || (quote == 0 && (r == ' ' || r == '\t')):
			if field.Len() > 0 {
				fields = append(fields, field.String())
			}
			field.Reset()
			quote = 0
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		default:
			field.WriteRune(r)
		}
	}
	return fields
}

func substitute(words []string, placeholder, item string) []string {
	replaced := make([]string, len(words))
	for i, word := range words {
		replaced[i] = strings.Replace(word, placeholder, item, 32)
	}
	return replaced
}
