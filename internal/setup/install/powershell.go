package install

import (
	"encoding/base64"
	"os/exec"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// The lines in this file use only what Windows PowerShell 5.1 has too. They leave standard input and output to the
// program, because PowerShell would recode what passes through its own pipes.

// setStore has no dollar sign: Gemini would expand $env in its settings wherever a variable ENV is set.
const setStore = "Set-Item Env:" + storeVariable + " "

// powerShellLine spells the command for PowerShell, and always exits 0.
func (c Command) powerShellLine() string {
	return "try { " + c.powerShellCall("") + " } catch {}" + neverFailsAnywhere
}

// cursorPowerShellLine can follow "$input | ", which is how Cursor hands over the payload on Windows.
func (c Command) cursorPowerShellLine() string {
	return "& { try { " + c.powerShellCall("$input | ") + " } catch { '{}' } }" + neverFailsAnywhere
}

func (c Command) powerShellCall(pipe string) string {
	var call strings.Builder
	if c.Store != "" {
		call.WriteString(setStore + powerShellQuote(c.Store) + "; ")
	}

	call.WriteString(pipe + "&")
	for _, word := range c.Words {
		call.WriteString(" " + powerShellQuote(word))
	}
	return call.String()
}

// PowerShell takes typographic quotes for plain ones, and any of them stands for itself when it is doubled.
// As in shellQuote, a dollar sign is parted from what follows it.
var (
	powerShellEscapes   = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛", "$", "$'+'")
	powerShellUnescapes = strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛", "$'+'", "$")
	powerShellWord      = regexp.MustCompile(`'((?:\$'\+'|''|[^'])*)'`)
)

func powerShellQuote(word string) string {
	quoted := "'" + powerShellEscapes.Replace(word) + "'"
	if strings.Contains(word, "$") {
		return "(" + quoted + ")"
	}
	return quoted
}

// parsePowerShellLine reads a line only if writing it again gives the same text, so that it can do nothing more.
func parsePowerShellLine(line string) (c Command, ok bool) {
	script, _ := strings.CutSuffix(line, " catch { '{}' } }"+neverFailsAnywhere)
	for _, match := range powerShellWord.FindAllStringSubmatch(script, -1) {
		c.Words = append(c.Words, powerShellUnescapes.Replace(match[1]))
	}

	if len(c.Words) > 0 && strings.HasPrefix(strings.TrimPrefix(line, "& { "), "try { "+setStore) {
		c = Command{Words: c.Words[1:], Store: c.Words[0]}
	}
	return c, len(c.Words) > 0 && (line == c.powerShellLine() || line == c.cursorPowerShellLine())
}

const startEncoded = "powershell -NoProfile -NonInteractive -EncodedCommand "

var powerShellEncoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)

// cmdLine spells the command without any quote, because Antigravity's quotes do not survive the way to cmd.
func (c Command) cmdLine() string {
	if c.isPlain() {
		return c.posixCall() + " " + neverFailsInCmd
	}
	script, _ := powerShellEncoding.NewEncoder().String(c.powerShellLine()) // any text encodes
	return startEncoded + base64.StdEncoding.EncodeToString([]byte(script))
}

func parseEncodedLine(line string) (Command, bool) {
	encoded, found := strings.CutPrefix(line, startEncoded)
	script, err := base64.StdEncoding.DecodeString(encoded)
	if !found || err != nil {
		return Command{}, false
	}
	decoded, _ := powerShellEncoding.NewDecoder().Bytes(script) // what does not decode is no line of ours
	return parsePowerShellLine(string(decoded))
}

// powerShellTrial returns the process that runs a line as a host would, except that it fails when the program does.
// It reports false for a line that PowerShell might read otherwise than we did.
func powerShellTrial(hook InstalledHook) (Command, bool) {
	var script string
	switch {
	case hook.Line == hook.powerShellLine():
		script = hook.powerShellCall("")
	case hook.Line == hook.cursorPowerShellLine():
		script = hook.powerShellCall("$input | ")
	case hook.isPlain() && strings.TrimSuffix(hook.Line, neverFailsAnywhere) == hook.posixCall():
		script = hook.posixCall()
	default:
		return Command{}, false
	}

	// Hosts prefer PowerShell 7, and fall back on the one that comes with Windows.
	program := "pwsh"
	if _, err := exec.LookPath(program); err != nil {
		program = "powershell"
	}
	script = "$ErrorActionPreference = 'Stop'; " + script + "; exit $LASTEXITCODE"
	return Command{Words: []string{program, "-NoProfile", "-NonInteractive", "-Command", script}}, true
}
