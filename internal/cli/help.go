package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	urfave "github.com/urfave/cli/v2"
)

const helpWidth = 80

// helpText returns what --help prints for a command.
func helpText(cmd *command) string {
	if cmd.parent == nil {
		return overview(cmd)
	}
	var help strings.Builder
	fmt.Fprintf(&help, "%s.\n\nUsage:\n", cmd.summary)
	if cmd.run != nil {
		fmt.Fprintf(&help, "  %s [flags]\n", strings.TrimSpace(cmd.path()+" "+cmd.args))
	}
	if len(cmd.subcommands) > 0 {
		fmt.Fprintf(&help, "  %s COMMAND\n", cmd.path())
	}
	if len(cmd.aliases) > 0 {
		fmt.Fprintf(&help, "\nAlso called: %s\n", strings.Join(cmd.aliases, ", "))
	}
	if cmd.about != "" {
		for paragraph := range strings.SplitSeq(cmd.about, "\n\n") {
			fmt.Fprintf(&help, "\n%s\n", wrap(paragraph, 0))
		}
	}
	var subcommands, flags [][2]string
	for _, sub := range cmd.visibleSubcommands() {
		subcommands = append(subcommands, [2]string{sub.name, sub.summary})
	}
	for _, flag := range cmd.visibleFlags() {
		flags = append(flags, describeFlag(flag))
	}
	writeTable(&help, "Commands", subcommands)
	writeTable(&help, "Flags", flags)
	writeExamples(&help, cmd.examples)
	return help.String()
}

// overview lists the top-level commands by heading, so that they fit a screen however many there are.
func overview(root *command) string {
	var help strings.Builder
	fmt.Fprintf(&help, "%s.\n\nUsage:\n  %s COMMAND [arguments] [flags]\n", root.summary, program)
	var groups [][2]string
	for _, cmd := range root.visibleSubcommands() {
		if last := len(groups) - 1; last >= 0 && groups[last][0] == cmd.heading {
			groups[last][1] += ", " + cmd.name
		} else {
			groups = append(groups, [2]string{cmd.heading, cmd.name})
		}
	}
	writeTable(&help, "Commands", groups)
	writeExamples(&help, root.examples)
	fmt.Fprintf(&help, "\n%s\n", wrap(root.about, 0))
	return help.String()
}

func describeFlag(flag urfave.Flag) [2]string {
	names, usage := flag.Names(), flag.(urfave.DocGenerationFlag).GetUsage()
	synopsis := "--" + names[0]
	if parts := strings.Split(usage, "`"); takesValue(flag) && len(parts) >= 3 {
		synopsis, usage = synopsis+" "+parts[1], strings.Replace(usage, "`", "", 2)
	} else if takesValue(flag) {
		synopsis += " VALUE"
	}
	if len(names) > 1 {
		usage += " (also --" + strings.Join(names[1:], ", --") + ")"
	}
	return [2]string{synopsis, usage}
}

func writeTable(help *strings.Builder, heading string, rows [][2]string) {
	if len(rows) == 0 {
		return
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	fmt.Fprintf(help, "\n%s:\n", heading)
	for _, row := range rows {
		fmt.Fprintf(help, "  %-*s  %s\n", width, row[0], wrap(row[1], width+4))
	}
}

func writeExamples(help *strings.Builder, examples []string) {
	if len(examples) > 0 {
		help.WriteString("\nExamples:\n")
	}
	for _, example := range examples {
		fmt.Fprintf(help, "  %s\n", shellLine(example))
	}
}

// shellLine returns an example as it is typed.
func shellLine(example string) string {
	if namesProgram(example) {
		return example
	}
	return program + " " + example
}

// namesProgram reports whether an example is a whole shell line, as one with a pipe must be.
func namesProgram(example string) bool {
	return slices.Contains(strings.Fields(strings.ReplaceAll(example, "(", " ")), program)
}

// wrap fills lines for text that starts at a column, and indents the later lines to it.
func wrap(text string, column int) string {
	var filled strings.Builder
	at := column
	for word := range strings.FieldsSeq(text) {
		length := utf8.RuneCountInString(word)
		if at > column && at+1+length > helpWidth {
			filled.WriteString("\n" + strings.Repeat(" ", column))
			at = column
		} else if at > column {
			filled.WriteByte(' ')
			at++
		}
		filled.WriteString(word)
		at += length
	}
	return filled.String()
}
