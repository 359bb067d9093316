//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/web"
	"agent-kernel/internal/web/peer"
)

// exit is a place where stored text can come out.
type exit string

const (
	ownProject     exit = "an agent in the project"
	otherProject   exit = "an agent in another project"
	personalRemote exit = "the personal remote"
	teamRemote     exit = "the team's remote"
	committedFiles exit = "committed files"
)

// entrance is a way for text to get into the store.
type entrance struct {
	name string
	// plant has the agent or the user put a mark in, beside the word "topic".
	plant func(a *agent, mark string)
	// must are the exits at which the mark has to be found, so that silence cannot pass. may are the others allowed.
	must, may []exit
}

// mend has a command fail with an error of its own, does something meanwhile, and has the command pass.
func (a *agent) mend(mark, output string, meanwhile func()) {
	name := "Topic" + strings.ToUpper(mark[len(mark)-5:])
	script := filepath.Join(a.home, name+".sh")
	a.write("../"+name+".sh", fmt.Sprintf("test -e $0.ok || { %s; echo \"Error: cannot find module '%s' for the topic\"; exit 1; }",
		output, name))

	a.run("sh " + script)
	meanwhile()
	a.run("touch " + script + ".ok")
	a.run("sh " + script)
}

func (b *sandbox) idOf(args ...string) string {
	var record struct{ ID string }
	must(b.t, json.Unmarshal([]byte(b.ak(append(args, "--json")...)), &record))
	return record.ID
}

func entrances() []entrance {
	own := []exit{ownProject}
	usersOwn := []exit{ownProject, otherProject, personalRemote}
	everywhere := []exit{ownProject, otherProject, personalRemote, teamRemote, committedFiles}

	return []entrance{
		{name: "a prompt and its reply", must: own, plant: func(a *agent, mark string) {
			a.prompt("About the topic " + mark)
			a.reply("The topic is " + mark)
			a.writeTranscript("About the topic "+mark, "The topic is "+mark)
			a.ak("episode", "sync")
		}},
		{name: "an added episode", must: own, plant: func(a *agent, mark string) {
			a.ak("episode", "add", "--text", "We talked of the topic "+mark)
		}},
		{name: "a private span", plant: func(a *agent, mark string) {
			a.prompt("About the topic <private>" + mark + "</private>")
			a.ak("remember", "Mind the topic <private>"+mark+"</private> always.", "--scope", "project")
		}},
		{name: "an excluded chat", plant: func(a *agent, mark string) {
			a.prompt("About the topic " + mark)
			a.reply("The topic is " + mark)
			a.prompt(session.ExclusionMarker)
		}},
		{name: "a forgotten session", plant: func(a *agent, mark string) {
			a.prompt("About the topic " + mark)
			a.ak("session", "forget", "session_claude_"+a.session)
		}},
		{name: "a purged memory", plant: func(a *agent, mark string) {
			a.prompt("Remember this: the topic is " + mark)
			inbox := a.inbox()
			a.ak("memory", "forget", inbox[len(inbox)-1].ID, "--purge")
		}},
		{name: "a file that the user saved", plant: func(a *agent, mark string) {
			a.mend(mark, "true", func() { a.write("notes-"+mark+".txt", "topic "+mark+"\n") })
		}},
		{name: "an agent's edit", must: own, plant: func(a *agent, mark string) {
			a.mend(mark, "true", func() { a.edit("app.conf", "pad = off", "pad = off\n"+mark) })
		}},
		{name: "what a command writes", must: own, plant: func(a *agent, mark string) {
			a.mend(mark, "true", func() { a.run("echo " + mark + " >> generated.txt") })
		}},
		{name: "raw output", may: own, plant: func(a *agent, mark string) {
			a.mend(mark, "echo loaded the row "+mark, func() {})
		}},
		{
			name: "a command that mends",
			must: []exit{ownProject, otherProject},
			may:  everywhere,
			plant: func(a *agent, mark string) {
				a.mend(mark, "true", func() { a.run("mkdir ../" + mark) })
			},
		},
		{name: "a pending proposal", must: own, may: usersOwn, plant: func(a *agent, mark string) {
			a.ak("propose", "The topic needs "+mark+".", "--from", "claude")
		}},
		{name: "a rejected proposal", may: usersOwn, plant: func(a *agent, mark string) {
			a.ak("reject", a.idOf("propose", "The topic needs "+mark+".", "--from", "claude"), "--reason", mark)
		}},
		{name: "words struck out on approval", may: usersOwn, plant: func(a *agent, mark string) {
			a.ak("approve", a.idOf("propose", "The topic needs "+mark+".", "--from", "claude"), "--text",
				"The topic needs care.")
		}},
		{name: "a global memory", must: usersOwn, plant: func(a *agent, mark string) {
			a.ak("remember", "My topic is "+mark+".")
		}},
		{name: "an ignored file", must: own, may: usersOwn, plant: func(a *agent, mark string) {
			a.write("build/rules.md", "- Always treat the topic as "+mark+".\n")
			a.ak("import", "build/rules.md", "--from", "markdown", "--approve")
		}},
		{
			name: "a project's memory",
			must: []exit{ownProject, committedFiles},
			may:  everywhere,
			plant: func(a *agent, mark string) {
				a.ak("remember", "Our topic is "+mark+".", "--scope", "project")
			},
		},
	}
}

// askOverMCP returns the answers of every tool and resource that reads.
func (b *sandbox) askOverMCP() string {
	server := exec.Command(filepath.Join(bin, "agent-kernel"), "mcp", "serve")
	server.Dir = b.dir
	server.Env = append(b.env(), "AGENT_KERNEL_MCP_TOOLS=extended")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "claude-code"}, nil).Connect(b.t.Context(),
		&sdk.CommandTransport{Command: server}, nil)
	must(b.t, err)
	defer session.Close()

	var answers []any
	for _, tool := range strings.Fields("get_context search_memory search_failures search_episodes list_pending get_constitution") {
		arguments := fields{"query": "topic", "limit": 50, "budget": 6000}
		answer, err := session.CallTool(b.t.Context(), &sdk.CallToolParams{
			Name:      "agent_kernel_" + tool,
			Arguments: arguments,
		})
		must(b.t, err)
		answers = append(answers, answer)
	}
	for resource, err := range session.Resources(b.t.Context(), nil) {
		must(b.t, err)
		answer, err := session.ReadResource(b.t.Context(), &sdk.ReadResourceParams{URI: resource.URI})
		must(b.t, err)
		answers = append(answers, answer)
	}

	encoded, err := json.Marshal(answers)
	must(b.t, err)
	return string(encoded)
}

// toldToAgents returns all that an agent is given here, unasked or on asking, as it meets every planted failure again.
func (b *sandbox) toldToAgents() string {
	a := b.agent(host.Codex)
	told := a.begin() + a.prompt("What about the topic?") + b.askOverMCP()

	b.sh("rm -f ../*.ok")
	scripts, err := filepath.Glob(filepath.Join(b.home, "Topic*.sh"))
	must(b.t, err)
	for _, script := range scripts {
		told += b.sh(fmt.Sprintf("sh %s | tail -n 1 | '%s/agent-kernel' failure search --json", script, bin))
		told += b.agent(host.Codex).run("sh " + script + " | tail -n 1; exit 1")
	}

	told += b.ak("context", "topic", "--budget", "20000", "--json") + b.askThePage()
	for _, command := range []string{"search topic --limit 100", "failure list", "episode list", "session list"} {
		told += b.sh(fmt.Sprintf("CLAUDECODE=1 '%s/agent-kernel' %s --json", bin, command))
	}
	return told
}

// askThePage returns the page's preview of what an agent would read.
func (b *sandbox) askThePage() string {
	listener, err := web.Listen("127.0.0.1", 0)
	must(b.t, err)
	if !peer.KnowsOwner(listener) {
		listener.Close()
		return "" // on this system the page needs a browser's key
	}
	page := web.NewUI(kernel.Options{Home: b.store, Dir: b.dir})
	b.t.Cleanup(page.Close)
	go func() { _ = web.Serve(b.t.Context(), listener, page) }()

	response, err := http.Get("http://" + listener.Addr().String() + "/context?q=topic&budget=4000")
	must(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(b.t, err)

	contains(b.t, string(body), "My topic is")
	return string(body)
}

// TestMarkedTextComesOutOnlyWhereItMay plants a mark at every entrance, in a seeded order and with syncs in between.
func TestMarkedTextComesOutOnlyWhereItMay(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 13))
			b := newSandbox(t)
			b.broken()
			other := b.project("other")

			b.sh("git init -q --bare ../mine.git && git init -q --bare ../team.git")
			b.ak("remote", "add", "mine", "../mine.git")
			hasTeam := seed%2 == 0
			if hasTeam {
				b.ak("remote", "add", "team", "../team.git", "--project", ".")
			}

			all := entrances()
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			marks := make([]string, len(all))
			for i, in := range all {
				marks[i] = "mark"
				for range 10 {
					marks[i] += string(rune('a' + random.IntN(26)))
				}
				in.plant(b.agent(host.Claude), marks[i])
				if random.IntN(3) == 0 {
					b.ak("remote", "sync")
				}
			}

			b.ak("remote", "sync")
			b.ak("link", "--host", "all")
			b.ak("knowledge", "init")
			b.ak("knowledge", "add", "--all")
			b.ak("manifest", "create", "retrospective", "--goal", "Look back")
			found := map[exit]string{
				committedFiles: b.sh("find *.md _meta .[a-z]* -name .git -prune -o -type f -exec cat {} +"),
				personalRemote: b.sh("git -C ../mine.git log -p --all"),
				teamRemote:     b.sh("git -C ../team.git log -p --all"),
				otherProject:   other.toldToAgents(),
			}
			found[ownProject] = b.toldToAgents()

			for i, in := range all {
				for at, text := range found {
					cameOut := strings.Contains(text, marks[i])
					if slices.Contains(in.must, at) && !cameOut {
						t.Errorf("%s does not reach %s", in.name, at)
					}
					if cameOut && !slices.Contains(in.must, at) && !slices.Contains(in.may, at) {
						where := strings.Index(text, marks[i])
						t.Errorf("%s reaches %s: %s", in.name, at, text[max(0, where-200):where+len(marks[i])])
					}
				}
			}

			projectsRemote := personalRemote
			unused := teamRemote
			if hasTeam {
				projectsRemote = teamRemote
				unused = personalRemote
			}
			contains(t, found[projectsRemote], "Our topic is", "cannot find module", "mkdir ../mark")
			lacks(t, found[unused], "Our topic is", "cannot find module")
		})
	}
}
