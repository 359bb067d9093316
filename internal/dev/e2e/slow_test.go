//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

const poolError = "error: the connection pool is empty"

// withCheck returns a machine whose check.sh fails until settings.conf is mended. The two commands run around the error.
func withCheck(t *testing.T, before, after string) *machine {
	m := newMachine(t)
	m.write(m.path("check.sh"), ". ./settings.conf\n"+before+"\n[ $pool_size -gt 0 ] || echo '"+poolError+"'\n"+
		after+"\n[ $pool_size -gt 0 ]\n")
	m.write(m.path("settings.conf"), "pool_size=0\n")
	m.commit()
	m.kernel("enforce", "install")
	return m
}

// failMendPass plays a run of the check, the edit that mends it, and the same run again, and checks the one lesson.
func (m *machine) failMendPass(c client, run ...turn) {
	m.t.Helper()
	script := append([]turn{}, run...)
	script = append(script, c.reading(m.path("settings.conf")), c.edit(m.path("settings.conf"), "pool_size=0", "pool_size=17"))
	m.session(c, "Get it working.", append(script, run...)...)

	lessons := m.kernel("failure", "list", "--json")
	wantIn(m.t, "the lesson's error", m.kernel("failure", "list"), poolError)
	wantIn(m.t, "the lesson's fix", lessons, "pool_size=17")
	if count := strings.Count(lessons, `"errorSignature"`); count != 1 {
		m.t.Errorf("there are %d lessons, want 1:\n%s", count, lessons)
	}
}

func TestASlowCommandGivesItsLesson(t *testing.T) {
	const check = "sh check.sh"

	copilot := clientNamed("copilot")
	inBackground := call("bash", fields{"command": check, "description": "Check", "mode": "async", "shellId": "job"})
	for _, c := range []struct {
		host, way string
		run       []turn
	}{
		{"claude", "in the background", []turn{
			call("Bash", fields{"command": check, "run_in_background": true}), clientNamed("claude").shell("sleep 4"),
		}},
		{"claude", "past its time-out", []turn{
			call("Bash", fields{"command": check, "timeout": 100}), clientNamed("claude").shell("sleep 4"),
		}},
		{"gemini", "in the background", []turn{
			call("run_shell_command", fields{"command": check, "is_background": true}),
			clientNamed("gemini").shell("sleep 4"), call("list_background_processes", fields{}),
		}},
		{"copilot", "polled", []turn{inBackground, call("read_bash", fields{"shellId": "job", "delay": 10})}},
		{"copilot", "awaited", []turn{inBackground, {Text: "I will wait."}}},
		{"copilot", "beside other work", []turn{inBackground, copilot.shell("sleep 4")}},
		{"codex", "polled", []turn{
			call("exec_command", fields{"cmd": check, "yield_time_ms": 250}),
			call("write_stdin", fields{"session_id": codexSession, "chars": "", "yield_time_ms": 10_000}),
		}},
	} {
		t.Run(c.host+" "+c.way, func(t *testing.T) {
			withCheck(t, "", "sleep 3; echo done").failMendPass(clientNamed(c.host), c.run...)
		})
	}
}

func TestCopilotsCommandThatOutlastsItsWaitGivesItsLesson(t *testing.T) {
	c := clientNamed("copilot")
	m := withCheck(t, "", "sleep 33; echo done")
	sent := m.session(c, "Check it.", c.shell("sh check.sh"), turn{Text: "I will wait."})

	wantIn(t, "the notice", sent, "is still running after 30 seconds")
	lessons := m.kernel("failure", "list")
	wantIn(t, "the lesson", lessons, poolError)
	if strings.Contains(lessons, "still running") {
		t.Errorf("the notice became a lesson:\n%s", lessons)
	}
}

func TestALongOutputGivesItsLessonOrNone(t *testing.T) {
	const progress = "seq -f 'step %g of the long check is done' 3000"

	// These two keep the error from the hook, the transcript and the model alike.
	lost := map[string]bool{"claude end": true, "claude middle": true, "codex middle": true}
	for _, c := range clients() {
		for place, after := range map[string]string{"end": "", "middle": progress} {
			t.Run(c.name+" "+place, func(t *testing.T) {
				// On a busy machine, OpenCode drops what a command writes just before it exits.
				m := withCheck(t, progress, after+"\nsleep 2")
				if !lost[c.name+" "+place] {
					m.failMendPass(c, c.shell("sh check.sh"))
					return
				}

				if sent := m.session(c, "Check it.", c.shell("sh check.sh")); strings.Contains(sent, poolError) {
					t.Error("the model was shown the error, so a lesson could be had")
				}
				if lessons := m.kernel("failure", "list", "--json"); strings.Contains(lessons, "check.sh") {
					t.Errorf("a lesson was made without its error:\n%s", lessons)
				}
			})
		}
	}
}
