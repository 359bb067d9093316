package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

const helpWidth = 80

// The templates are filled by urfave/cli, whose functions wrap and join they call. A table has rows of two cells.
const (
	sharedTemplates = `
{{- define "table"}}{{$width := widest .}}{{range .}}
  {{printf "%-*s" $width .Name}}  {{wrap .Text (offset "    " $width)}}{{end}}{{end}}
{{- define "examples"}}

Examples:{{range .}}
  {{.}}{{end}}{{end}}`

	overviewTemplate = sharedTemplates + `{{.Summary}}.

Usage:
  {{.Path}} COMMAND [arguments] [flags]

Daily use:{{template "table" .Commands}}

More commands:{{template "table" .More}}{{template "examples" .Examples}}

{{wrap .About 0}}
`

	commandTemplate = sharedTemplates + `{{.Summary}}.

Usage:{{if .Flags}}
  {{.Path}}{{with .Args}} {{.}}{{end}} [flags]{{end}}{{if .Commands}}
  {{.Path}} COMMAND{{end}}{{with .Aliases}}

Also called: {{join . ", "}}{{end}}{{with .About}}

{{wrap . 0}}{{end}}{{with .Commands}}

Commands:{{template "table" .}}{{end}}{{with .Flags}}

Flags:{{template "table" .}}{{end}}{{with .Examples}}{{template "examples" .}}{{end}}
`
)

// helpPage is what the templates show.
type helpPage struct {
	Path, Args, Summary, About string
	Aliases, Examples          []string
	Commands, More, Flags      []helpRow
}

type helpRow struct{ Name, Text string }

// helpText returns what --help prints for a command.
func helpText(cmd *command) string {
	page := helpPage{Path: cmd.path(), Args: cmd.args, Summary: cmd.summary, About: cmd.about, Aliases: cmd.aliases}
	for _, example := range cmd.examples {
		page.Examples = append(page.Examples, shellLine(example))
	}
	for _, flag := range cmd.visibleFlags() {
		page.Flags = append(page.Flags, describeFlag(flag))
	}
	page.Commands, page.More = describeSubcommands(cmd)

	template := commandTemplate
	if cmd.parent == nil {
		template = overviewTemplate
	}

	var help strings.Builder
	functions := map[string]any{"wrapAt": func() int { return helpWidth }, "widest": widestName}
	urfave.HelpPrinterCustom(&help, template, page, functions)
	return help.String()
}

// describeSubcommands gives the commands under one heading a single row, so that the top level fits a screen.
func describeSubcommands(cmd *command) (single, grouped []helpRow) {
	for _, sub := range cmd.visibleSubcommands() {
		last := len(grouped) - 1
		switch {
		case sub.heading == "":
			single = append(single, helpRow{sub.name, sub.summary})
		case last >= 0 && grouped[last].Name == sub.heading:
			grouped[last].Text += ", " + sub.name
		default:
			grouped = append(grouped, helpRow{sub.heading, sub.name})
		}
	}

	return single, grouped
}

// describeFlag stands in for Flag.String, which repeats the value after every alias, and all of it again for a list.
func describeFlag(flag urfave.Flag) helpRow {
	names := flag.Names()
	row := helpRow{Name: "--" + names[0], Text: flag.(urfave.DocGenerationFlag).GetUsage()}

	parts := strings.Split(row.Text, "`")
	if takesValue(flag) && len(parts) >= 3 {
		row.Name += " " + parts[1]
		row.Text = strings.Replace(row.Text, "`", "", 2)
	} else if takesValue(flag) {
		row.Name += " VALUE"
	}

	if len(names) > 1 {
		row.Text += " (also --" + strings.Join(names[1:], ", --") + ")"
	}
	return row
}

func widestName(rows []helpRow) int {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.Name))
	}
	return width
}

// shellLine returns an example as it is typed. One with a pipe already names the program.
func shellLine(example string) string {
	words := strings.Fields(strings.ReplaceAll(example, "(", " "))
	if slices.Contains(words, program) {
		return example
	}
	return program + " " + example
}

// Manual returns the help of every command, in the form from which urfave/cli writes a man page.
func Manual() *urfave.App {
	root := commands()
	return &urfave.App{Name: program, Usage: root.summary, UsageText: helpText(root), Commands: manualEntries(root)}
}

func manualEntries(parent *command) []*urfave.Command {
	var entries []*urfave.Command
	for _, cmd := range parent.visibleSubcommands() {
		entry := &urfave.Command{Name: cmd.path(), UsageText: helpText(cmd), Subcommands: manualEntries(cmd)}
		entries = append(entries, entry)
	}
	return entries
}
