package checks

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"agent-kernel/internal/text/lists"
)

// LoopLimits say when repeating counts as making no progress. 0 turns a limit off.
type LoopLimits struct {
	EditWarn    int `toml:"edit_warn"`
	EditStop    int `toml:"edit_stop"`
	CallStop    int `toml:"call_stop"`
	FailureWarn int `toml:"failure_warn"`
}

// Loops is what one model has done since it last got anywhere. It keeps hashes, and no text.
type Loops struct {
	Files    map[uint32]*churn  `json:",omitempty"`
	Commands map[uint32]outcome `json:",omitempty"`
	// Call is the latest call, Result what came of it, and Times how often both came in a row.
	Call, Result uint32
	Times        int
}

// churn counts the edits of a file that rework earlier ones. Edits that go on to other lines are ordinary work.
type churn struct {
	Lines   []uint32
	Reworks int
}

type outcome struct {
	// Seen has the failures since the last pass. Times counts the runs since the newest of them was new.
	Seen  []uint32
	Times int
}

// These bound what a session keeps.
const (
	maxTracked      = 64 // files, and commands
	maxTrackedLines = 200
	maxOutcomes     = 8
)

func hashOf(text string) uint32 {
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return hash.Sum32()
}

// linesOnlyIn returns the telling lines of a that b lacks.
func linesOnlyIn(a, b string) (hashes []uint32) {
	other := map[string]bool{"": true}
	for line := range strings.Lines(b) {
		other[strings.Trim(line, " \t\r\n(){}[],;")] = true
	}

	for line := range strings.Lines(a) {
		line = strings.Trim(line, " \t\r\n(){}[],;")
		if !other[line] {
			hashes = append(hashes, hashOf(line))
		}
	}
	return hashes
}

// Edited notes an edit, whose old text is empty if it wrote the whole file. It returns a warning, or "".
func (l *Loops) Edited(name, old, replacement string, limits LoopLimits) string {
	if l.Files == nil || len(l.Files) > maxTracked {
		l.Files = map[uint32]*churn{}
	}

	file, known := l.Files[hashOf(name)]
	if !known {
		file = new(churn)
		l.Files[hashOf(name)] = file
	}

	reworks := (known && old == "") || slices.ContainsFunc(linesOnlyIn(old, replacement), func(line uint32) bool {
		return slices.Contains(file.Lines, line)
	})
	// Every later edit of a new file would otherwise count.
	if old != "" {
		file.Lines = lists.Last(append(file.Lines, linesOnlyIn(replacement, old)...), maxTrackedLines)
	}
	if !reworks {
		return ""
	}

	file.Reworks++
	if limits.EditWarn < 1 || (file.Reworks+1)%limits.EditWarn != 0 {
		return ""
	}
	return reworked(name, file)
}

func reworked(name string, file *churn) string {
	return fmt.Sprintf("You have written the same lines of %s %d times, and no command has given a new result since.",
		name, file.Reworks+1)
}

// StopsEdit returns why a file should not be edited once more, or "".
func (l *Loops) StopsEdit(name string, limits LoopLimits) string {
	if file := l.Files[hashOf(name)]; file != nil && limits.EditStop > 0 && file.Reworks+1 >= limits.EditStop {
		return reworked(name, file)
	}
	return ""
}

// Ran notes how a command that does more than look ended: with a failure's signature, or "" for a pass. A pass, or a
// failure that it has not lately had, is progress. It returns a warning, or "".
func (l *Loops) Ran(command, failure string, limits LoopLimits) string {
	if l.Commands == nil || len(l.Commands) > maxTracked {
		l.Commands = map[uint32]outcome{}
	}

	o := l.Commands[hashOf(command)]
	result := hashOf(failure)
	if failure == "" {
		o = outcome{}
		l.Files = nil
	} else if !slices.Contains(o.Seen, result) {
		o = outcome{Seen: lists.Last(append(o.Seen, result), maxOutcomes)}
		l.Files = nil
	}

	o.Times++
	l.Commands[hashOf(command)] = o
	if failure == "" || limits.FailureWarn < 1 || o.Times%limits.FailureWarn != 0 {
		return ""
	}
	return fmt.Sprintf("This command has now failed %d times without a new error.", o.Times)
}

// Called notes any call and its result.
func (l *Loops) Called(call, result string) {
	if l.Call != hashOf(call) || l.Result != hashOf(result) {
		l.Call = hashOf(call)
		l.Result = hashOf(result)
		l.Times = 0
	}
	l.Times++
}

// StopsCall returns why a call should not be made once more, or "". One that waits is polling, and may repeat.
func (l *Loops) StopsCall(call string, limits LoopLimits) string {
	waits := func(word string) bool {
		return slices.Contains([]string{"sleep", "wait", "watch", "--watch", "--wait"}, word)
	}
	if limits.CallStop < 1 || l.Call != hashOf(call) || l.Times < limits.CallStop ||
		slices.ContainsFunc(strings.Fields(call), waits) {
		return ""
	}
	return fmt.Sprintf("This very call has given the same result %d times in a row.", l.Times)
}
